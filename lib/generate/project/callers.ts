// Finds the owner's code that a merge would break without touching its lines: a test that calls a renamed function.
import { basename, join } from "node:path";
import { lineHash } from "../../lock/project/package_record.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { loadParser, type SyntaxNode } from "../../source/program/mod.ts";
import { entriesOf, isToolFolder, textIfThere } from "../../support/file_system.ts";
import { isInside, portableRelative } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/text.ts";
import type { Generation } from "./folder.ts";
import type { Conflict, MergedFile } from "./conflict.ts";

/** What a module offers: a function with its parameters, a class, a field of a class, or a keyword of a function. */
interface Offer {
  name: string;
  /** A caller writes this before the name. */
  after: "" | ".";
  /** What must stay the same for a caller. */
  shape: string;
  /** Its first line. */
  line: string;
}

/** A conflict for each line of the owner's that uses what the `merged` modules no longer offer. */
export async function brokenCallers(merged: MergedFile[], generation: Generation): Promise<Conflict[]> {
  const { out, before, record } = generation;
  const parseCell = await loadParser();
  const offersIn = (text: string) => parseCell(text, () => false).tree.children.flatMap(offersOf);
  const gone = merged.flatMap(({ module, file, lines }) => {
    const [was, now] = [file?.text.replaceAll("\r\n", "\n") ?? "", lines.join("\n")];
    // The command line and its helpers are no part of what the package offers.
    if (was === now || !before?.code.includes(module)) return [];
    const offers = offersIn(now);
    return offersIn(was).filter(({ shape }) => !offers.some((one) => one.shape === shape))
      .map((offer) => ({ ...offer, now: offers.find(({ name }) => name === offer.name)?.line }));
  });
  if (!gone.length) return [];
  const importsIt = new RegExp(String.raw`\b(from|import)\s+${record.package}\b`);
  return [...codeBelow(projectRoot(record.notebook ? join(out, record.notebook, "..") : out), out)].flatMap(
    (path) => {
      const [module, text] = [portableRelative(out, path), textIfThere(path) ?? ""];
      if (!module.startsWith(`src/${record.package}/`) && !importsIt.test(text)) return [];
      const generated = new Set(before?.files[module]?.split(" "));
      return text.split(/\r?\n/).flatMap((line, at) => {
        const isOwners = !generated.has(lineHash(line)) && !/^\s*(#|(async )?def |class )/.test(line);
        const used = isOwners && gone.find((offer) => usePattern(offer).test(line));
        if (!used) return [];
        const instead = used.now ? [used.now] : [];
        return {
          module,
          function: null,
          cells: [],
          line: at + 1,
          yours: [line],
          generated: instead,
          breaks: used.name,
        };
      });
    },
  );
}

function usePattern({ name, after }: Offer): RegExp {
  return new RegExp(
    `${after ? escapeRegExp(after) : String.raw`(?<![\p{L}\d_])`}${name}(?![\\p{L}\\d_])`,
    "u",
  );
}

function offersOf(statement: SyntaxNode): Offer[] {
  const node = statement.child("definition") ?? statement;
  const [name, line] = [node.child("name")?.text, node.text.split("\n")[0]];
  if (!name || !node.type.endsWith("_definition")) return [];
  if (node.type === "class_definition") {
    const fields = node.part("body").children.flatMap((one) => one.children[0]?.child("left")?.text ?? []);
    return [
      { name, after: "", shape: name, line },
      ...fields.map((field): Offer => ({ name: field, after: ".", shape: `${name}.${field}`, line })),
    ];
  }
  const parameters = node.part("parameters").children.map((one) => ({
    name: /^\**\w*/.exec(one.text)?.[0] ?? "",
    isOptional: one.type.includes("default"),
  }));
  const needed = parameters.filter((one) => !one.isOptional && one.name !== "*").map((one) => one.name);
  return [
    { name, after: "", shape: `${name}(${needed.length})${returnedBy(node)}`, line },
    ...parameters.filter(({ isOptional }) => isOptional)
      .map((one): Offer => ({ name: one.name, after: "", shape: `${name}(${one.name}=)`, line })),
  ];
}

/** A caller unpacks or uses what a function returns. */
function returnedBy(definition: SyntaxNode): string {
  return definition.child("return_type")?.text.replace(/\s/g, "") ?? "";
}

/** The Python files and notebooks of the project and of the package. */
function codeBelow(project: string, out: string): Set<string> {
  const found = new Set<string>();
  const folders = [project, ...isInside(project, out) ? [] : [out]];
  for (const folder of folders) {
    for (const { name, isDirectory, isFile } of entriesOf(folder)) {
      const path = join(folder, name);
      if (isDirectory && !basename(path).startsWith(".") && !isToolFolder(path, name)) folders.push(path);
      else if (isFile && /\.(py|ipynb)$/.test(name)) found.add(path);
    }
  }
  return found;
}
