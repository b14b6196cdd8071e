import { isProvided } from "../../source/program/mod.ts";
import { functionScope } from "../../source/program/walk/scope.ts";
import type { Context } from "../code/context.ts";
import { quote } from "../code/text.ts";
import { globalUses } from "../../source/program/uses.ts";

/** A doubled sign, `{expression}`, a lone brace, or `$name` outside single quotes. */
const FIELD =
  /(\{\{|\}\}|\$\$)|\{((?:[^{}]|\{[^{}]*\})*)\}|[{}]|\$([\p{L}\w.]+)(?=(?:[^']*'[^']*')*[^']*$)/gu;

/** A Python expression for a magic's argument. Like IPython, it fills in every field or, if one cannot be, none. */
export function expanded(argument: string, context: Context): string {
  const matches = [...argument.matchAll(FIELD)].filter((match) => !match[1]);
  const fields = matches.map((match) => (match[2] ?? match[3] ?? "").trim());
  if (!fields.every((field) => canEvaluate(field, context))) return quote(argument);
  if (!fields.length) return quote(argument.replace(FIELD, (doubled) => doubled[0]));
  const isSimple = fields.every((field) => /^[\p{L}\w.[\]()+*/ -]+$/u.test(field));
  let next = 0;
  const template = quote(argument.replace(FIELD, (found, doubled) => {
    if (doubled) return found === "$$" ? "$" : found;
    return isSimple ? `{${fields[next++]}}` : "{}";
  }));
  return isSimple ? `f${template}` : `${template}.format(${fields.join(", ")})`;
}

function canEvaluate(field: string, { parseCell, graph }: Context): boolean {
  const { tree, error, escapes } = parseCell(`(${field})`);
  if (!field || error || escapes.length) return false;
  const isLocal = (name: string) =>
    graph.cells.some(({ syntax: { tree, escapes } }) =>
      tree.descendants().some((node) =>
        node.type === "function_definition" && escapes.some(({ start }) =>
          node.start < start && start < node.end
        ) &&
        functionScope(node, undefined).names.has(name)
      )
    );
  return globalUses(tree).uses.every(({ name }) =>
    graph.bindings.has(name) || isProvided(name, graph.notebook) || isLocal(name) ||
    // It may be one that no statement names, unless it looks like the shell's own.
    graph.wildcards.length > 0 && /[a-z]/.test(name)
  );
}
