import assert from "node:assert/strict";
import { loadParser } from "../../lib/source/program/syntax/parse_cell.ts";

Deno.test("syntax that is newer than the grammar parses, and broken code still does not", async () => {
  const parse = await loadParser();
  for (
    const source of [
      "type Pair[T = int, *Ts = *tuple[int, str]] = tuple[T, T]",
      "class Box[T: (int, str) = int, **P = [int]](Base, flag=True):\n    def get[U = None](self, n=1): pass",
      "if fast:\n    lazy import json\nlazy from os import path",
      "flat = [*f(g(row, 1), *more) for row in rows]\nmerged = {\n    **d\n    for d in ds\n}",
      "total = sum(*row for row in rows)\ntext = t'{total} lazy import'",
      "try: pass\nexcept KeyError, OSError: pass",
    ]
  ) assert.equal(parse(source).error, undefined, source);
  for (const source of ["lazy json", "class Box[T = int: pass", "x = [* for row in rows]"]) {
    assert.ok(parse(source).error, source);
  }
});
