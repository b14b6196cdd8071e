import { fileUse, isWrite } from "../../../source/program/file_uses.ts";
import type { Finding } from "../finding.ts";
import type { Call, Graph } from "../../../source/program/graph.ts";
import { actor, named, placeOf } from "./rule.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** The notebook writes over a file that it read as its input, so the next run starts from other data. */
export function* inputOverwritten(graph: Graph): Iterable<Finding> {
  /** By path, the call that read it first, or nothing if the notebook made the file itself. */
  const readers = new Map<string, Call | undefined>();
  for (const call of graph.calls) {
    const use = fileUse(graph.resolved, call);
    if (!use || use.access !== "read" && !isWrite(use.access)) continue;
    // A function's arguments are known only for its last call.
    if (!use.path || /[{}]|:\/\//.test(use.path) || call.via) continue;
    // A read in a branch is how a cache works.
    if (!readers.has(use.path)) {
      readers.set(use.path, isWrite(use.access) || !call.certain ? undefined : call);
    }
    const reader = readers.get(use.path);
    if (!isWrite(use.access) || !reader) continue;
    yield {
      kind: "input_overwritten",
      severity: "warning",
      ...placeOf(call, reader.cell),
      names: [use.path],
      message: prose(
        actor(call),
        " writes over ",
        named(use.path),
        ", which ",
        cellLabel(reader.cell),
        " reads, so the next run starts from other data. Write to another file.",
      ),
    };
  }
}
