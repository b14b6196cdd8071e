// Names each stage from the best evidence: a heading or a comment, a figure's title, a file's name, its variables.
import { basename } from "node:path";
import { calledName, keywordArgument, positionalArguments } from "../../source/program/expressions.ts";
import { isKeyword } from "../../source/program/naming.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import { isBuiltin } from "../../source/program/walk/provided_names.ts";
import type { Flow } from "./flow.ts";
import type { Outline } from "./outline.ts";
import { isVerb, joined, meaningOf, objectOf, phrase } from "./phrases.ts";
import type { Kind, Stage } from "./types.ts";
import { type Group, linesOf } from "./units.ts";

type Named = Group & Flow;

const LONGEST = 40;
const ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth".split(" ");
/** The verbs with which a heading announces each kind of stage but computing. */
const ANNOUNCES: [Kind, RegExp][] = [
  ["reads", /^(load|read|fetch|get_data)(_|$)/],
  ["draws", /^(plot|draw|visuali[sz]e|show|display)(_|$)/],
  ["writes", /^(save|write|export|store)(_|$)/],
];

export function stageNames(
  groups: readonly Named[],
  outline: Outline,
  isTaken: (name: string) => boolean,
): string[] {
  const names: string[] = [];
  const isFree = (name: string) =>
    name !== "run" && name.length <= LONGEST && !isTaken(name) && !isKeyword(name) && !isBuiltin(name) &&
    !names.includes(name) && !/_\d+$|^[a-z]+_(df|x|y|figure)(_|$)/.test(name);
  const sectionOf = ({ units }: Group) => outline.sections.get(units[units.length - 1].cell);
  for (const [at, group] of groups.entries()) {
    const peers = groups.filter((other) => sectionOf(other) === sectionOf(group));
    const [title = "", outer = ""] = sectionOf(group)?.titles.map(phrase) ?? [];
    const heading = {
      title,
      outer,
      isOwn: ownerOf(title, peers) === group,
      isOnlyOfKind: peers.every((one) => one === group || one.kind !== group.kind),
    };
    const wanted = candidates(group, heading, outline, names[at - 1]).filter(Boolean);
    const [base = "compute_results"] = wanted.filter((name) => name.length < LONGEST - 8);
    wanted.push(
      ...[title, outer].filter(Boolean).map((more) => joined(base, objectOf(more))),
      ...ORDINALS.map((ordinal) => `${base}_${ordinal}`),
    );
    for (let number = 11; !wanted.some(isFree); number++) {
      wanted.push(`step_${number}_${base}`.slice(0, LONGEST));
    }
    names.push(wanted.filter(isFree)[0]);
  }
  return names;
}

/** The one stage under a heading that takes its words: of the kind that it announces, or else the main computing. */
function ownerOf(title: string, peers: Named[]): Named | undefined {
  const announced = ANNOUNCES.find(([, verb]) => verb.test(title))?.[0];
  const weight = ({ units, outputs }: Named) =>
    linesOf(units) + (outputs.length ? 20 : 0) + (units.some(({ work }) => work.learns) ? 20 : 0);
  const [main] = peers.filter(({ kind }) => kind === (announced ?? "computes")).sort((a, b) =>
    weight(b) - weight(a)
  );
  return main ?? (announced ? peers.find(({ kind }) => kind === "computes") : undefined);
}

interface Heading {
  title: string;
  /** That of the section around it. */
  outer: string;
  isOwn: boolean;
  isOnlyOfKind: boolean;
}

function candidates(group: Named, heading: Heading, outline: Outline, previous = ""): string[] {
  const { title, isOwn, isOnlyOfKind } = heading;
  const subject = objectOf(title);
  const [given, taken] = [group.outputs, group.inputs].map((values) =>
    values.map(({ name }) => meaningOf(name))
  );
  const verbed = (verb: string, ...objects: string[]) =>
    objects.filter(Boolean).map((object) => joined(verb, object));
  const asHeaded = isOwn && isOnlyOfKind && subject && !/^data(set)?$/.test(subject) ? [title] : [];
  switch (group.kind) {
    case "sets up":
      return group.units.every(({ work }) => work.styles)
        ? ["set_plot_style"]
        : ["set_up", ...verbed("set_up", subject, "session")];
    case "reads":
      return [
        ...asHeaded,
        ...verbed(
          "load",
          ...given.slice(0, 1),
          ...fileNames(group),
          ...dataSets(group),
          subject,
          ...given,
          "data",
        ),
      ];
    case "writes":
      if (group.figureName) return verbed("save", figureName(previous, "one"), ...fileNames(group), "chart");
      return [...asHeaded, ...verbed("save", ...fileNames(group), ...taken, subject, "results")];
    case "draws":
      return verbed(
        "plot",
        ...[...titles(group), ...fileNames(group)].map(objectOf),
        isOnlyOfKind && !/^results?$/.test(subject) ? subject : "",
        ...drawn(group, taken, subject),
        "results",
      )
        .filter((name) => name.length < LONGEST - 2);
    case "computes":
      return computing(group, heading, outline);
  }
}

function computing(group: Named, { title, isOwn }: Heading, { topics }: Outline): string[] {
  const { units, inputs, outputs } = group;
  const does = (act: "learns" | "checks" | "prints") => units.some(({ work }) => work[act]);
  const announcesOther = ANNOUNCES.some(([, verb]) => verb.test(title));
  const subject = objectOf(title);
  const headed = !isOwn ? [] : announcesOther ? [subject && joined("prepare", subject)] : [subject && title];
  const comment = phrase(/^#+ *(.*)/.exec(units[0].pieces[0].text)?.[1] ?? "");
  const isOnlyComment = units.slice(1).every(({ pieces }) => !pieces[0].text.startsWith("#"));
  const commented = isOnlyComment && isVerb(comment.split("_")[0]) && objectOf(comment) &&
      !ANNOUNCES.some(([, verb]) => verb.test(comment))
    ? [comment]
    : [];

  const calls = callsOf(group);
  const lastBound = (name: string) =>
    units.findLastIndex(({ binds, work }) => binds.has(name) || work.mutates.includes(name));
  const given = outputs.map(({ name }) => name).sort((a, b) => lastBound(b) - lastBound(a));
  const makers = given.flatMap((name) => {
    const value = units.findLast(({ binds }) => binds.has(name))?.code.node?.children[0]?.child("right");
    return value?.type === "call" ? objectOf(phrase(calledName(value).replaceAll("_", " "))) : [];
  });
  const classes = calls.map(calledName).filter((name) =>
    /^[A-Z]/.test(name) && !/^(DataFrame|Series|Path)$/.test(name)
  ).map(phrase).reverse();
  const [meanings, taken] = [given, inputs.map(({ name }) => name)].map((names) => names.map(meaningOf));
  const verbed = (verb: string, ...objects: string[]) =>
    objects.filter(Boolean).map((object) => joined(verb, object));
  const refines = outputs.length === 1 && inputs.some(({ name }) => name === given[0]);
  const columns = assignedColumns(group);
  const isCleaning = topics.get(units[units.length - 1].cell) === "clean";
  const byContent = does("learns")
    ? verbed("fit", ...classes.slice(0, 1), ...meanings, ...classes, subject, "model")
    : calls.some((call) => calledName(call) === "train_test_split")
    ? ["split_train_test", ...verbed("split", ...taken, "data")]
    : !outputs.length
    ? verbed(does("checks") ? "check" : does("prints") ? "print" : "use", ...taken, subject, "summary")
    : refines && columns.added.length
    ? verbed(
      "add",
      columns.added.length < 3 ? columns.added.join("_and_") : "",
      columns.added.length > 1 ? "derived_columns" : "",
      ...columns.added,
    )
    : refines
    ? verbed(isCleaning ? "clean" : "prepare", ...meanings, ...columns.changed, subject, "data")
    : verbed(
      inputs.length ? "compute" : "make",
      ...meanings,
      subject,
      ...makers,
      ...classes,
      inputs.length ? "values" : "data",
    );
  const reworded = isOwn && subject && !isVerb(title.split("_")[0])
    ? [joined(does("learns") ? "fit" : "compute", title)]
    : [];
  return [...headed, ...commented, ...reworded, ...byContent];
}

function callsOf({ units }: Group): SyntaxNode[] {
  return units.flatMap(({ code }) => code.nodes("call"));
}

/** The words of a string in the code, with a gap for each part that is computed. */
function textIn(node: SyntaxNode | undefined): string {
  const [first] = node?.descendants().filter(({ type }) => type === "string") ?? [];
  return first?.children.slice(1, -1).map(({ type, text }) => type === "string_content" ? text : " ").join(
    "",
  ) ?? "";
}

/** The texts that a drawing gives to one part of its figure, by a call or by a keyword. */
function labels(group: Group, part: string): string[] {
  return callsOf(group).flatMap((call) => {
    const isSetter = [part, `set_${part}`].includes(calledName(call));
    return phrase(textIn(isSetter ? positionalArguments(call)[0] : keywordArgument(call, part))) || [];
  });
}

function titles(group: Group): string[] {
  return [...labels(group, "suptitle"), ...labels(group, "title").slice(0, 1)];
}

/** What a drawing without a title shows: its axes, its columns, its variables, its kind of plot. */
function drawn(group: Named, taken: string[], subject: string): string[] {
  const [[x], [y]] = [["xlabel", "x"], ["ylabel", "y"]].map((parts) =>
    parts.flatMap((part) => labels(group, part)).filter((label) => label.length > 2)
  );
  const columns = group.units.flatMap(({ code }) => code.nodes("subscript")).map((node) =>
    phrase(textIn(node.child("subscript")))
  );
  const local = group.units.flatMap(({ work, code }) => work.draws ? [] : code.assignment?.name ?? []).map(
    meaningOf,
  );
  const methods = group.units.filter(({ work }) => work.draws).flatMap(({ code }) => code.nodes("call")).map(
    calledName,
  )
    .filter((name) =>
      !/^(plot|figure|subplots?|axes|gca|show|len|range|add_\w+|set\w*|\w(lim|label))$/.test(name)
    )
    .map((name) => objectOf(phrase(name.replaceAll("_", " "))));
  const objects = [...columns.slice(0, 1), ...taken, ...local].filter(Boolean);
  const [method = "lines"] = methods;
  const symbols = group.inputs.map(({ name }) => phrase(name)).filter(Boolean);
  return [
    x && y ? `${y}_by_${x}` : "",
    y ?? x ?? "",
    ...objects.slice(0, 1),
    subject && joined(subject, method),
    ...objects.slice(0, 2).map((object) => joined(object, method)),
    subject,
    ...objects,
    ...methods.slice(0, 2),
    ...symbols.slice(0, 1).map((symbol) => `${method}_of_${symbol}`),
    method,
  ];
}

/** The stems of the files that the statements name, as they were before their paths became variables. */
function fileNames({ units }: Group): string[] {
  const strings = units.flatMap(({ code }) => code.statement?.node.descendants() ?? []).filter(({ type }) =>
    type === "string"
  );
  const paths = [...strings.map(textIn), ...units.flatMap(({ work }) => work.paths)].filter((text) =>
    /\.[a-z]\w{1,7}$/i.test(text)
  );
  return paths.map((path) =>
    phrase(basename(path.replaceAll("\\", "/")).replace(/(\.\w+)+$/, "").replace(/[_.-]+/g, " "))
  );
}

/** `iris` for `load_iris()`, and `titanic` for `load_dataset("titanic")`. */
function dataSets(group: Group): string[] {
  return callsOf(group).filter((call) => /^(load|fetch)_/.test(calledName(call)))
    .map((call) => phrase(textIn(positionalArguments(call)[0])) || objectOf(calledName(call).toLowerCase()))
    .flatMap((name) => [name, joined(name, "data")]);
}

/** The columns that the statements assign: those that they also read before, and the new ones. */
function assignedColumns({ units }: Group): { added: string[]; changed: string[] } {
  const [added, changed] = [new Set<string>(), new Set<string>()];
  for (const assignment of units.flatMap(({ code }) => code.nodes("assignment"))) {
    const column = textIn(assignment.child("left")?.child("subscript"));
    const isRead = assignment.child("right")?.descendants().some(({ text }) => text === column);
    if (phrase(column)) (isRead ? changed : added).add(phrase(column));
  }
  return {
    added: changed.size > added.size ? [] : [...added],
    changed: changed.size === 1 ? [...changed] : [],
  };
}

/** The variable for what a drawing stage returns. */
export function figureName(stage: string, count: "one" | "many"): string {
  return `${objectOf(stage) || stage}_${count === "one" ? "figure" : "figures"}`;
}

/** Names for the dataclass of a stage's outputs, best first. */
export function bundleNames({ name, outputs }: Stage): string[] {
  const fields = outputs.map((output) => output.name.toLowerCase());
  const has = (word: string) => fields.filter((field) => field.split("_").includes(word)).length;
  const isSplit = has("train") + has("test") >= fields.length - 1 && has("train") && has("test");
  const subject = objectOf(name) || name;
  const isFit = /^(fit|train)_/.test(name);
  return [
    ...isSplit ? ["split", joined(subject, "split")] : [],
    ...isFit ? [joined(subject, "fit")] : [],
    subject,
    ...["data", "results", "values"].map((ending) => joined(subject, ending)),
  ].filter((one) => /^[a-z]/.test(one) && !isBuiltin(one));
}
