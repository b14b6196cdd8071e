// A function that a person wrote can be locked as a notebook is: `job.py:score` or `package.job:score`.
import { dirname, join, resolve } from "node:path";
import type { Interpreter } from "../../running/environment/interpreter.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import type { Subject } from "../../running/record/subject.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import { literalOf } from "../../source/program/literals.ts";
import type { Parameter } from "../../source/program/parameters.ts";
import { UserError } from "../../support/errors.ts";
import { isInside, portableRelative, realPath, statOf } from "../../support/paths.ts";

const FIND_MODULE = "import importlib.util, sys; print(importlib.util.find_spec(sys.argv[1]).origin)";

/** What `--pipeline` and `capture` are given, in its parts. */
export function splitTarget(text: string): { where: string; name: string | null; isModule: boolean } {
  const [, where = text, name = null] = /^(.+):([\p{L}_][\p{L}\d_.]*)$/su.exec(text) ?? [];
  return { where, name, isModule: /^[\p{L}_][\p{L}\d_.]*$/u.test(where) && !/\.(py|ipynb)$/i.test(where) };
}

export function namesFunction(text: string): boolean {
  return splitTarget(text).name !== null && !statOf(text);
}

/** A function as it was typed, as a reference stores it: a file's path starts at the working directory `cwd`. */
export function storedTarget(typed: string, cwd: string): string {
  const { where, name, isModule } = splitTarget(typed);
  return isModule ? typed : `${portableRelative(cwd, realPath(where))}:${name}`;
}

export function functionSubject(target: string, cwd: string): Subject {
  const { where, name, isModule } = splitTarget(target);
  return {
    kind: "pipeline",
    where: isModule ? where : resolve(cwd, where),
    isFile: !isModule,
    function: name,
    root: portableRelative(cwd, projectRoot(cwd)),
    takesAnyResult: true,
  };
}

/** The file that holds the function. */
export function fileOfTarget(target: string, cwd: string, python: () => Interpreter): string {
  const { where, isModule } = splitTarget(target);
  const stems = [cwd, join(cwd, "src")].map((folder) => join(folder, ...where.split(".")));
  const usual = isModule
    ? stems.flatMap((stem) => [`${stem}.py`, join(stem, "__init__.py")])
    : [resolve(cwd, where)];
  const isFile = (path: string) => statOf(path)?.isFile;
  const found = usual.find(isFile) ??
    (isModule ? [installedModule(where, cwd, python())].find(isFile) : undefined);
  if (found) return realPath(found);
  throw new UserError(
    `There is no ${isModule ? "module" : "file"} ${where}.`,
    "Give a notebook, file.py:func, or module:func with a module that this Python can import.",
  );
}

function installedModule(name: string, cwd: string, { path }: Interpreter): string {
  const { stdout } = new Deno.Command(path, { args: ["-c", FIND_MODULE, name], cwd }).outputSync();
  return new TextDecoder().decode(stdout).trim().split("\n").at(-1) ?? "";
}

/** Beside the function's file as a notebook's is, unless that lies outside the working directory. */
export function referenceOfTarget(target: string, file: string, cwd: string): string {
  const { where, name, isModule } = splitTarget(target);
  const stem = isModule ? where : where.replace(/^.*\/|\.py$/gi, "");
  return join(
    !isModule && isInside(cwd, file) ? dirname(file) : cwd,
    ".nbproof",
    `${stem}.${name}`,
    "reference",
  );
}

/** The function's parameters, each with the type of its default or its annotation. Undefined if it may take any. */
export function parametersOfTarget(target: string, modules: SyntaxNode[]): Parameter[] | undefined {
  const definition = modules.flatMap(({ children }) => children)
    .findLast((node) =>
      node.type === "function_definition" && node.part("name").text === splitTarget(target).name
    );
  const declared = definition?.part("parameters").children.filter(({ type }) => !type.endsWith("separator"));
  if (!declared || declared.some(({ text }) => text.startsWith("*"))) return undefined;
  return declared.map((node) => {
    const [value, annotation] = [node.child("value"), node.child("type")?.text ?? ""];
    const literal = value && literalOf(value);
    const annotated = (["int", "float", "str", "bool"] as const).find((type) => type === annotation);
    return {
      ...anyParameter((node.children[0] ?? node).text),
      type: annotated ?? literal?.type ?? "none",
      default: literal?.json,
    };
  });
}

export function anyParameter(name: string): Parameter {
  return { name, type: "none", default: null, cell: 0, start: 0, end: 0 };
}
