import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { lineAt } from "../../../source/program/syntax_node.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";
import { named } from "./rule.ts";

/** Credentials that their own shape gives away, under any name and in comments too. */
const SHAPES: [name: string, shape: RegExp][] = [
  ["AWS key", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g],
  ["GitHub token", /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})/g],
  [
    "API key",
    /(?<![\w-])(?:sk-(?=[\w-]*\d)[\w-]{20,}|[sr]k_live_\w{16,}|AIza[\w-]{35}|hf_[A-Za-z0-9]{30,}|xox[abpr]-[\w-]{10,})/g,
  ],
  ["private key", /-----BEGIN [A-Z ]*PRIVATE KEY-----/g],
  ["bearer token", /(?<=\bBearer )(?=[\w.~+/-]*\d)[\w.~+/-]{12,}|\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+/g],
  ["password in a URL", /(?<=:\/\/[^/\s:@'"]*:)[^/\s@'"]+(?=@)/g],
  ["key in a URL", /(?<=[?&](?:api_?key|access_token|token)=)(?=[\w-]*\d)[\w-]{12,}/gi],
];

/** `name = "text"`, `"name": "text"`, `env["NAME"] = "text"`, `getenv("NAME", "text")`, and `%env NAME=text`. */
const NAMED = [
  /(?<![\w-])([\w-]{3,60})(?:["']\]? *[:=]|(?: *: *str)? *=|(?<=(?:getenv|environ\.\w+)\(["']\w+)["'],) *[rb]?(["'])([^\s"']+)\2/g,
  /^[ \t]*(?:%(?:set_)?env|!?export) +(\w+)[ =]()([^\s"']+)/gm,
];
const NAMES_A_PASSWORD =
  /(?:^|_)(?:pass(?:word|wd|phrase)|\w+_(?:pwd|pass)|secret|(?:api|access|secret|private|auth|account|license|app|subscription)_?(?:key|token))(?:_?\d+)?$|^(?:pg|mysql|db)pass(?:word)?$/;
/** These are also ordinary words, so the value must look like a credential. */
const NAMES_A_TOKEN = /(?:^|_)(?:token|auth|pwd|credentials?)(?:_?\d+)?$/;
const LOOKS_LIKE_A_TOKEN = /^(?=.*\d)(?=.*[a-z])[\w.+=:-]{12,}$/i;
const NAMES_A_KEY = /(?:^|_)key$/;
const LOOKS_RANDOM = /^(?=.*\d[a-z]+\d)[\w+=-]{16,}$/i;
const PLACEHOLDER =
  /[{}<>]|^[$%/~]|\.\.\.|\*\*\*|xxx|your|_here|^example|changeme|placeholder|redacted|\.(?:json|txt|pem|ya?ml)$|^(?:none|todo|str(?:ing)?|text|object|bool|pass(?:word)?|secret|pwd|token)$/i;

/** A key or a password is written out in a cell. The finding never repeats it. */
export function* secret(graph: Graph): Iterable<Finding> {
  for (const cell of graph.notebook.cells) {
    const lines = new Set<number>();
    for (const { name, at } of cell.type === "code" ? secretsIn(cell.source) : []) {
      const line = lineAt(cell.source, at);
      if (lines.has(line)) continue;
      lines.add(line);
      yield {
        kind: "secret",
        severity: "warning",
        cells: [cell.index],
        line,
        names: [name],
        message: prose(
          cellLabel(cell),
          " has a secret written out (",
          named(name),
          "), which is now in the draft of the package too if one was made. ",
          "Revoke it, and read the new one from an environment variable.",
        ),
      };
    }
  }
}

function* secretsIn(source: string): Iterable<{ name: string; at: number }> {
  for (const match of NAMED.flatMap((pattern) => [...source.matchAll(pattern)])) {
    const [, name, , value] = match;
    const words = name.replace(/(?<=[a-z])(?=[A-Z])|-/g, "_").toLowerCase();
    // `secret = "DB_PASSWORD"` only names where the secret is.
    const isSecret = NAMES_A_PASSWORD.test(words)
      ? value.length >= 4 && !/^[A-Z]+(?:_[A-Z]+)+$/.test(value)
      : NAMES_A_TOKEN.test(words)
      ? LOOKS_LIKE_A_TOKEN.test(value)
      : NAMES_A_KEY.test(words) && LOOKS_RANDOM.test(value);
    if (isSecret && !PLACEHOLDER.test(value)) yield { name, at: match.index };
  }
  for (const [name, shape] of SHAPES) {
    for (const match of source.matchAll(shape)) {
      if (!PLACEHOLDER.test(match[0])) yield { name, at: match.index };
    }
  }
}
