import { basename } from "node:path";
import { effectsOf, STATE } from "../../source/program/effects.ts";
import type { Parameter } from "../../source/program/parameters.ts";
import { ownNames } from "../../source/program/parts.ts";
import { listed } from "../../support/text.ts";
import { type Import, importBlock, importsIn } from "../code/imports.ts";
import { freeName } from "../code/names.ts";
import { bracketed, docstring, INDENT, quote, wrapped } from "../code/text.ts";
import { fieldsOf } from "../lean/narrow.ts";
import type { LeanRequest, PackageRequest } from "../request.ts";
import { importsUsedBy, type Module, type Parse } from "./shared.ts";

/** A part of the file: its code, and what that imports. */
interface Written {
  text: string;
  imports: Import[];
}

const INSIDE: Written = {
  imports: [{ module: "os" }, { module: "contextlib", member: "contextmanager" }, {
    module: "typing",
    member: "Iterator",
  }],
  text: `@contextmanager
def inside(folder: str) -> Iterator[None]:
    """A notebook's paths start at its own folder."""
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)`,
};

const QUALIFIED: Written = {
  imports: [{ module: "typing", member: "Any" }],
  text: `def qualified(notebook: str, results: dict[str, Any]) -> dict[str, Any]:
    """Notebooks may use the same names, so each variable gets its notebook's in front."""
    return {
        name if name.startswith(("displayed_cell_", "error_cell_")) else f"{notebook}.{name}": value
        for name, value in results.items()
    }`,
};

/** `pipeline.py`, whose `run()` runs each notebook's module in turn and gathers the results. */
export function pipelineOfModules(
  modules: Module[],
  parameters: Parameter[],
  { package: packageName, lean, analysis: { notebook } }: PackageRequest & { package: string },
  parse: Parse,
): string {
  const isTaken = (name: string) =>
    ["run", "inside", "qualified", "results"].includes(name) || parameters.some((one) => one.name === name);
  const aliasOf = ({ part }: Module) => freeName(part.name, isTaken);
  const fields = lean ? fieldsIn(modules, lean, parse, (module) => `${aliasOf(module)}_results`) : [];
  const calls = modules.map((module, at) => {
    const given = parameters.filter(({ name }) => module.code.parameters.some((one) => one.name === name));
    const call = `${aliasOf(module)}.run(${given.map(({ name }) => `${name}=${name}`).join(", ")})`;
    const statement = !lean
      ? `results.update(qualified(${quote(module.part.name)}, ${call}))`
      : fields.some((field) => field.module === module)
      ? `${aliasOf(module)}_results = ${call}`
      : call;
    return isolated(statement, module, at === modules.length - 1);
  });
  const typed = parameters.map(({ name, type, cell, start, end }) => {
    const value = notebook.cells[cell].source.slice(start, end);
    return `${name}: ${type === "none" ? "object" : type} = ${type === "tuple" ? `(${value})` : value}`;
  });
  const run = [
    bracketed(
      "def run(",
      typed.length ? ["*", ...typed] : [],
      `) -> ${lean ? "Results" : "dict[str, Any]"}:`,
    ),
    docstring("Run the notebooks in order. Paths start at the working directory.", INDENT),
    ...[
      ...lean ? [] : ["results: dict[str, Any] = {}"],
      ...calls.flatMap(({ text }) => text.split("\n")),
      lean
        ? `return Results(${fields.map(({ name, value }) => `${name}=${value}`).join(", ")})`
        : "return results",
    ].map((line) => INDENT + line),
  ].join("\n");
  const above = [
    lean ? resultsClass(fields) : QUALIFIED,
    ...modules.some(({ part }) => part.folder !== ".") ? [INSIDE] : [],
  ];
  const imports = [
    { module: "__future__", member: "annotations" },
    ...modules.map((module) => ({ module: packageName, member: module.part.name, alias: aliasOf(module) })),
    ...[...above, ...calls].flatMap(({ imports }) => imports),
  ];
  const about = `The pipeline of ${
    listed(modules.map(({ part }) => basename(part.file)), 20)
  }. Each is a module that can also run alone.`;
  return `${
    [docstring(wrapped([about])), importBlock(imports, packageName), ...above.map(({ text }) => text), run]
      .join("\n\n\n")
  }\n`;
}

/** Each notebook had a kernel of its own, so what one sets for drawing and printing must not reach the next. */
function isolated(statement: string, { part, code: { analysis, facts } }: Module, isLast: boolean): Written {
  const sets = (state: string, library: string) =>
    !isLast && library in { ...facts?.packages.direct, ...facts?.packages.indirect } &&
    [...effectsOf(analysis.graph).values()].some(({ states }) => (states.get(state) ?? "reads") !== "reads");
  const [style, numpy, pandas] = [
    sets(STATE.plotStyle, "matplotlib"),
    sets(STATE.printOptions, "numpy"),
    sets(STATE.printOptions, "pandas"),
  ];
  const contexts = [
    ...part.folder === "." ? [] : [`inside(${quote(part.folder)})`],
    ...style ? ["matplotlib.rc_context()"] : [],
    ...numpy ? ["np.printoptions()"] : [],
  ];
  const lines = [
    contexts.length ? `with ${contexts.join(", ")}:\n${INDENT}${statement}` : statement,
    ...pandas ? ['pd.reset_option("^display")'] : [],
  ];
  const imports = [
    ...style ? [{ module: "matplotlib" }] : [],
    ...numpy ? [{ module: "numpy", alias: "np" }] : [],
    ...pandas ? [{ module: "pandas", alias: "pd" }] : [],
  ];
  return { text: lines.join("\n"), imports };
}

interface Field extends Written {
  name: string;
  module: Module;
  /** The expression that gives it. */
  value: string;
}

/** Each has the type that its module's own `Results` gives it. */
function fieldsIn(
  modules: Module[],
  lean: LeanRequest,
  parse: Parse,
  holderOf: (module: Module) => string,
): Field[] {
  return modules.flatMap((module) => {
    const { part, code } = module;
    const tree = parse([...code.files].find(([path]) => path.endsWith(`/${part.name}.py`))?.[1] ?? "");
    const declared = tree.descendants(() => true).filter((node) =>
      node.type === "assignment" && !node.child("right")
    );
    const ownClasses = tree.descendants(() => true).filter(({ type }) => type === "class_definition").map((
      node,
    ) => node.child("name")?.text);
    return fieldsOf(lean).filter(({ notebook }) => notebook === part.file).map(({ name, output }) => {
      const [own = name] = ownNames(part, [output]);
      const type = declared.find((node) => node.child("left")?.text === own)?.child("type");
      const isPlain = type && !type.text.split(/\W+/).some((word) => ownClasses.includes(word));
      const imports = isPlain ? importsUsedBy(type, tree.children.flatMap(importsIn)) : [];
      return {
        name,
        module,
        value: `${holderOf(module)}.${own}`,
        text: `${name}: ${isPlain ? type.text : "object"}`,
        imports,
      };
    });
  });
}

function resultsClass(fields: Field[]): Written {
  const body = [docstring("What the notebooks compute.", INDENT), ...fields.map(({ text }) => INDENT + text)];
  return {
    text: ["@dataclass", "class Results:", ...body].join("\n"),
    imports: [{ module: "dataclasses", member: "dataclass" }, ...fields.flatMap(({ imports }) => imports)],
  };
}
