import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import { STANDARD_LIBRARY } from "../../support/standard_library.ts";
import { replace } from "./insert.ts";
import type { Edit } from "./text.ts";

/** `import module as alias`, or `from module import member as alias`. */
export interface Import {
  module: string;
  member?: string;
  alias?: string;
  /** The comment lines above it, each with its line end. */
  comments?: string;
  /** No code names it. It is there for what importing it does, or for a name in a string. */
  isUnused?: boolean;
}

export function importsIn(statement: SyntaxNode | undefined): Import[] {
  if (!statement || !/^import(_from)?_statement$/.test(statement.type)) return [];
  const from = statement.child("module_name")?.text;
  return statement.childrenOf("name").map((node) => {
    const [name, alias] = [(node.child("name") ?? node).text, node.child("alias")?.text];
    return from ? { module: from, member: name, alias } : { module: name, alias };
  });
}

/** The top-level names of the modules that a file imports. */
export function importedRoots(source: string): string[] {
  return source.match(/(?<=^[ \t]*(?:import (?:[\w.]+, *)*|from (?=[\w.]+ import\b)))\w+/gm) ?? [];
}

export function rootOf({ module }: Pick<Import, "module">): string {
  return module.split(".")[0];
}

export function boundName(one: Import): string {
  return (one.alias ?? one.member ?? rootOf(one)).normalize("NFKC");
}

/** The dotted name of what it binds. */
export function targetOf(one: Import): string {
  return one.member ? `${one.module}.${one.member}` : one.alias ? one.module : rootOf(one);
}

/** A statement for each module, in the order given. */
export function importStatements(imports: readonly Import[]): string[] {
  const statements = new Map<string, Import[]>();
  for (const one of imports) {
    const key = one.member ? `from ${one.module} import ` : `import ${aliased(one.module, one.alias)}`;
    statements.set(key, [...statements.get(key) ?? [], one]);
  }
  return [...statements].map(([start, group]) => {
    const members = [
      ...new Set(group.flatMap(({ member, alias }) => member ? [aliased(member, alias)] : [])),
    ];
    const comments = [...new Set(group.map((one) => one.comments ?? ""))].join("");
    const statement = start + members.join(", ");
    return comments + statement.replace(/$/m, group.some((one) => one.isUnused) ? "  # noqa: F401" : "");
  });
}

/** The head of a module: the standard library, other libraries, then the package itself, each sorted. */
export function importBlock(imports: readonly Import[], packageName: string): string {
  const section = (one: Import) =>
    one.module === "__future__"
      ? 0
      : STANDARD_LIBRARY.has(rootOf(one))
      ? 1
      : rootOf(one) === packageName
      ? 3
      : 2;
  const key = ({ module, member }: Import) => `${member ? 1 : 0} ${module.toLowerCase()} ${member}`;
  // `import a.b as c` and `from a import b as c` are one import.
  const isRepeat = (one: Import, at: number) =>
    imports.slice(0, at).some((other) =>
      boundName(other) === boundName(one) && targetOf(other) === targetOf(one) &&
      !other.member !== !one.member
    );
  const sorted = imports.filter((one, at) => !isRepeat(one, at)).sort((a, b) =>
    key(a) < key(b) ? -1 : key(a) > key(b) ? 1 : 0
  );
  return [0, 1, 2, 3].map((at) => importStatements(sorted.filter((one) => section(one) === at)).join("\n"))
    .filter(Boolean).join("\n\n");
}

function aliased(name: string, alias: string | undefined): string {
  return alias && alias !== name ? `${name} as ${alias}` : name;
}

/** Edits that import each top-level module by the name that `names` gives it. The names in the code stay. */
export function withRootsRenamed(tree: SyntaxNode, names: ReadonlyMap<string, string>): Edit[] {
  const renamed = (one: Import): Import[] => {
    const [root, now = root] = [rootOf(one), names.get(rootOf(one))];
    if (now === root) return [one];
    const moved = { ...one, module: now + one.module.slice(root.length) };
    if (one.member || one.alias) return [moved];
    return [...one.module === root ? [] : [moved], { module: now, alias: root }];
  };
  return tree.descendants().flatMap((statement) => {
    const from = statement.type === "import_from_statement" ? statement.part("module_name") : undefined;
    const imports = from ? [{ module: from.text, member: "*" }] : importsIn(statement);
    const after = imports.flatMap(renamed);
    if (after.every((one) => imports.includes(one))) return [];
    return [from ? replace(from, after[0].module) : replace(statement, importStatements(after).join("; "))];
  });
}
