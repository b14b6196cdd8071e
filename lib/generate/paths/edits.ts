// Writes the Python by which one notebook's code gets its paths.
import { unique } from "../../support/collections.ts";
import type { Import } from "../code/imports.ts";
import { quote } from "../code/text.ts";
import type { Placed } from "./keywords.ts";
import type { Site } from "./sites.ts";
import { asPython, isHole, joinSegments, spelled } from "./template.ts";
import type { NotebookPaths } from "./types.ts";

/** All that one notebook's part of the plan is made from. */
export interface Decided {
  placed: [Site, Placed][];
  /** The variable that holds the root. */
  root: string;
  /** The name under which the code finds something that it imports. */
  imported(one: Import): string;
  helper(name: string, module?: string): string;
}

/** Where the result of `a / b` needs no brackets. */
const LOOSE =
  /^(argument_list|keyword_argument|assignment|list|tuple|parenthesized_expression|\w+_comprehension)$/;

export function editsOf({ placed, helper, imported }: Decided): NotebookPaths["edits"] {
  return placed.map(([site, { place, below }]) => {
    const { node, access, form, isPath } = site;
    if (form === "pattern") {
      return { node, text: `${helper("pattern_in")}(${place.name}, ${asPython(joinSegments(below))})` };
    }
    // A hole that is a whole segment stays one, since it may hold an absolute path.
    const pieces = below.some(([first, more]) => isHole(first) && !more)
      ? below
      : below.length
      ? [joinSegments(below)]
      : [];
    const path = [place.name, ...pieces.map(asPython)].join(" / ");
    const makesOneLevel = access === "make folder" &&
      !/makedirs|parents\s*=\s*True/.test(node.statement.text);
    const ready = access === "write" || makesOneLevel ? `${helper("with_parent")}(${path})` : path;
    if (form === "as spelled") {
      const text = `${helper("relative")}(${ready})`;
      return { node, text: isPath ? `${imported({ module: "pathlib", member: "Path" })}(${text})` : text };
    }
    if (form === "text") return { node, text: `str(${ready})` };
    return {
      node,
      text: pieces.length && ready === path && !LOOSE.test(node.outer.type) ? `(${path})` : ready,
    };
  });
}

export function variablesOf(decided: Decided): Pick<NotebookPaths, "variables" | "keywords"> {
  const { placed, root, imported } = decided;
  const path = imported({ module: "pathlib", member: "Path" });
  const own = unique(placed.map(([, { place }]) => place))
    .flatMap((place) => placed.find(([, one]) => one.place === place)?.[1] ?? []);
  const variables = own.map(({ place: { name, keyword, isDerived }, parts }) => {
    const given = keyword === name && isDerived ? `(${keyword} or ${asPython(parts)})` : keyword;
    const expanded = spelled(parts).startsWith("~") ? `${path}(${given}).expanduser()` : given;
    return { name, type: path, expression: name === root ? root : `${root} / ${expanded}` };
  });
  const keywords = own.filter(({ place }) => place.keyword === place.name && place.name !== root).map((
    { place: { name, isDerived }, parts },
  ) => ({
    name,
    type: `${path} | str${isDerived ? " | None" : ""}`,
    default: isDerived ? "None" : quote(spelled(parts)),
  }));
  return {
    variables,
    keywords,
  };
}
