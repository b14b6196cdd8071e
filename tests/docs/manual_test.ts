import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { COMMANDS, COMMANDS_BY_TASK } from "../../lib/cli/commands.ts";
import { spelled } from "../../lib/lock/options/flag.ts";
import { exists } from "../../lib/support/paths.ts";
import { ROOT } from "../support/project.ts";

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...[...Deno.readDirSync(join(ROOT, "docs"))].map(({ name }) => `docs/${name}`),
]
  .filter((name) => name.endsWith(".md"));
const read = (page: string) => Deno.readTextFileSync(join(ROOT, page));
const flagsOf = ({ flags }: (typeof COMMANDS)[number]) =>
  Object.entries(flags).map(([name, { kind }]) =>
    `--${kind === "negated" ? "no-" : ""}${spelled(name, "-")}`
  );

Deno.test("the manual lists each command with exactly its flags", () => {
  const sections = new Map(
    read("docs/commands.md").split(/^### /m).slice(1).map((
      text,
    ) => [/^`(\w+)/.exec(text)![1], text.split(/^## /m)[0]]),
  );
  assert.deepEqual([...sections.keys()], COMMANDS.map(({ name }) => name));
  const documented = (name: string): string[] => [
    ...sections.get(name)!.match(/(?<=^- `|^- As above: .*`)--[\w-]+/gm) ?? [],
    ...[...sections.get(name)!.matchAll(/takes every flag of `(\w+)`/g)].flatMap(([, other]) =>
      documented(other)
    ),
  ];
  for (const command of COMMANDS) {
    assert.deepEqual([...new Set(documented(command.name))].sort(), flagsOf(command).sort(), command.name);
  }
});

Deno.test("--help lists each command under one task, with the main job first", () => {
  const listed = Object.values(COMMANDS_BY_TASK).flat();
  assert.equal(listed[0], "pipeline");
  assert.deepEqual(listed.toSorted(), COMMANDS.map(({ name }) => name).sort());
});

Deno.test("every nbproof command line in the docs uses flags that exist", () => {
  const lines = PAGES.flatMap((page) => [...read(page).matchAll(/\bnbproof (\w+) ([^`\n#]*)/g)]);
  assert.ok(lines.length > 20);
  for (const [line, verb, rest] of lines) {
    const command = COMMANDS.find(({ name }) => name === verb);
    const unknown = command &&
      rest.match(/(?<!\S)--[\w-]+/g)?.find((flag) =>
        ![...flagsOf(command), "--json", "--help"].includes(flag)
      );
    assert.equal(unknown, undefined, line);
  }
});

Deno.test("every link between pages leads somewhere", () => {
  for (const page of PAGES) {
    for (
      const [, file, anchor] of read(page).replace(/```[^]*?```|`[^`\n]*`/g, "").matchAll(
        /\]\((?!https?:)([^)#]*)#?([^)]*)\)/g,
      )
    ) {
      const target = file ? join(dirname(page), file) : page;
      assert.ok(exists(join(ROOT, target)), `${page} links to ${target}`);
      if (!anchor) continue;
      const headings = [...read(target).matchAll(/^#+ (.*)/gm)].map(([, text]) =>
        text.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
      );
      assert.ok(headings.includes(anchor), `${page} links to ${target}#${anchor}`);
    }
  }
});
