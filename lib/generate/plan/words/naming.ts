// Names each stage from the best evidence: a heading or a comment, a figure's title, a file's name, its variables.
import { isKeyword } from "../../../source/program/naming.ts";
import { isBuiltin } from "../../../source/program/walk/provided_names.ts";
import * as evidence from "./evidence.ts";
import type { Flow } from "../flow.ts";
import type { Outline } from "../outline.ts";
import {
  isPlaceholder,
  isQualified,
  joined,
  meaningOf,
  objectOf,
  phraseOfHeading,
  phraseOfName,
  startsWithVerb,
  subjectOf,
} from "./phrases.ts";
import type { Kind, Stage, Value } from "../types.ts";
import { type Group, isSplit, linesOf, splitsData } from "../cut/units.ts";

type Named = Group & Flow;

/** What the stages around one tell of its variables. */
interface Variables {
  meaningOf(name: string): string;
  isUsedLater(name: string): boolean;
}

/** What stands above a stage in the notebook. */
interface Heading {
  title: string;
  /** This stage does what the title says, and takes its words. */
  isOwn: boolean;
  /** No other stage of its kind stands under the title. */
  isOnlyOfKind: boolean;
}

/** This leaves room for a drawing's `_figures` in place of its `plot_`, within 40 characters. */
const LONGEST = 37;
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
    name.includes("_") && name.length <= LONGEST && !isTaken(name) && !isKeyword(name) && !isBuiltin(name) &&
    !names.includes(name) && !/_\d+$|^[a-z]+_(df|x|y|figure)(_|$)/.test(name);
  const sectionOf = ({ units }: Group) => outline.sections.get(units[units.length - 1].cell);
  /** A `df` is about whatever the stage that made it is named for. */
  const subjects = new Map<string, string>();
  for (const [at, group] of groups.entries()) {
    const isTaking = (name: string) => ({ inputs }: Named) => inputs.some((one) => one.name === name);
    const made = group.outputs.map(({ name }) => name).filter((name) => !isTaking(name)(group));
    made.forEach((name) => subjects.delete(name));
    const variables = {
      meaningOf: (name: string) => meaningOf(name) || (subjects.get(name) ?? ""),
      isUsedLater: (name: string) => groups.slice(at + 1).some(isTaking(name)),
    };
    const peers = groups.filter((other) => sectionOf(other) === sectionOf(group));
    const titles = sectionOf(group)?.titles.map(phraseOfHeading) ?? [];
    const [title = ""] = titles;
    const isOnlyOfKind = peers.every((one) => one === group || one.kind !== group.kind);
    const heading = { title, isOwn: ownerOf(title, peers) === group, isOnlyOfKind };
    const wanted = candidates(group, heading, variables, outline, names.at(-1) ?? "").filter(Boolean);
    const [base = "compute_results"] = wanted.filter((name) =>
      name.includes("_") && name.length <= LONGEST - "_seventh".length
    );
    wanted.push(
      ...titles.map((more) => joined(base, subjectOf(more))),
      ...ORDINALS.map((ordinal) => `${base}_${ordinal}`),
    );
    for (let number = 11; !wanted.some(isFree); number++) wanted.push(base.replace("_", `_${number}th_`));
    names.push(wanted.filter(isFree)[0]);
    if (made.length === 1) subjects.set(made[0], tellingName(made[0], names[at]) ?? "");
  }
  return names;
}

function announcedBy(title: string): Kind | undefined {
  return ANNOUNCES.find(([, verb]) => verb.test(title))?.[0];
}

/** The one stage under a heading that takes its words: of the kind that it announces, or else the main computing. */
function ownerOf(title: string, peers: Named[]): Named | undefined {
  const fits = ({ units }: Named) =>
    units.some((unit) =>
      title.startsWith("split")
        ? splitsData(unit)
        : unit.work.learns && !/^(evaluate|predict|score)/.test(title)
    );
  const weight = (one: Named) => linesOf(one.units) + (one.outputs.length ? 20 : 0) + (fits(one) ? 20 : 0);
  return peers.filter(({ kind }) => kind === (announcedBy(title) ?? "computes")).sort((a, b) =>
    weight(b) - weight(a)
  )[0];
}

function verbed(verb: string, ...objects: string[]): string[] {
  return objects.filter(Boolean).map((object) => joined(verb, object));
}

function candidates(
  group: Named,
  heading: Heading,
  variables: Variables,
  outline: Outline,
  previous: string,
): string[] {
  const { title, isOwn, isOnlyOfKind } = heading;
  const [given, taken] = [group.outputs, group.inputs].map((values) =>
    values.map(({ name }) => variables.meaningOf(name))
  );
  const subject = subjectOf(title);
  const headed = isOwn && isOnlyOfKind && subject && !/^\w+?_and_/.test(title) ? [title] : [];
  const files = evidence.fileStems(group);
  switch (group.kind) {
    case "sets up":
      return group.units.every(({ work }) => work.styles)
        ? ["set_plot_style"]
        : ["set_up", ...verbed("set_up", subject, "session")];
    case "reads":
      return [
        ...headed,
        ...verbed(
          "load",
          subjectOf(given[0] ?? "").replace(/^\w+_data$/, ""),
          ...files,
          ...evidence.dataSets(group),
          subject,
          ...given,
          files[0] && `${files[0]}_again`,
          "data",
        ),
      ];
    case "writes":
      if (group.figureName) {
        return verbed(
          "save",
          ...files.slice(0, 1).map((stem) => joined(stem, "figure")),
          figureName(previous, "one"),
          "chart",
        );
      }
      return [
        ...verbed("save", taken[0] === "model" ? "model" : "", ...files),
        ...headed,
        ...verbed("save", ...taken.slice(0, 1), subject, "results"),
      ];
    case "draws":
      return verbed("plot", ...drawing(group, heading, taken));
    case "computes":
      return computing(group, heading, variables, outline);
  }
}

/** What a drawing shows. */
function drawing(group: Named, { title, isOwn, isOnlyOfKind }: Heading, taken: string[]): string[] {
  // "Add a weekday column" says nothing of the figure below it.
  const subject = isOwn || !startsWithVerb(title) ? subjectOf(title) : "";
  const data = [
    ...evidence.columnsRead(group).slice(0, 1),
    ...evidence.localMeanings(group).slice(0, 1),
    ...taken,
  ].filter(Boolean);
  const kinds = evidence.plotKinds(group);
  const [kind = "lines"] = kinds;
  const [symbol] = group.inputs.map(({ name }) => phraseOfName(name));
  return [
    ...evidence.figureTitles(group),
    ...evidence.fileStems(group),
    isOwn && isOnlyOfKind ? subject : "",
    ...evidence.axisLabels(group),
    isOnlyOfKind ? subject : "",
    ...data.slice(0, 1),
    ...[...data.slice(0, 2), subject].filter(Boolean).map((one) => joined(one, kind)),
    subject,
    ...kinds.slice(0, 2),
    symbol ? `${kind}_of_${symbol}` : "",
    kind,
  ];
}

function computing(
  group: Named,
  { title, isOwn }: Heading,
  { meaningOf, isUsedLater }: Variables,
  { topics }: Outline,
): string[] {
  const { units, inputs, outputs } = group;
  const does = (act: "learns" | "checks" | "prints") => units.some(({ work }) => work[act]);
  const lastBound = (name: string) =>
    units.findLastIndex(({ binds, work }) => binds.has(name) || work.mutates.includes(name));
  const given = outputs.map(({ name }) => name).sort((a, b) => lastBound(b) - lastBound(a))
    .sort((a, b) => Number(isUsedLater(b)) - Number(isUsedLater(a)));
  const [meanings, taken] = [given, inputs.map(({ name }) => name)].map((names) => names.map(meaningOf));
  const subject = subjectOf(title);
  const own = isOwn ? subject : "";
  const classes = evidence.classesMade(group);

  // Someone has said what the code does.
  const isOrder = (text: string) => startsWithVerb(text) && !announcedBy(text);
  const comment = evidence.openingComment(group);
  const said = [
    ...isOwn && (isOrder(title) || isQualified(title) && !does("learns")) ? [title] : [],
    ...isOrder(comment) && subjectOf(comment) ? [comment] : [],
  ];
  const completed = isOwn && isOrder(title)
    ? verbed(title, does("learns") || /^(evaluate|tune)/.test(title) ? "model" : "", ...meanings, "data")
    : [];
  return [...said, ...completed, ...byContent()];

  function byContent(): string[] {
    if (units.every(({ isDeclaration }) => isDeclaration)) return verbed("define", ...meanings, "helpers");
    if (units.some(splitsData)) return [...verbed("split", "train_test", ...taken, subject)];
    if (does("learns")) {
      return verbed(
        "fit",
        classes.length > 1 ? own : "",
        ...classes.slice(0, 1),
        own,
        ...meanings,
        ...classes,
        subject,
        "model",
      );
    }
    if (!outputs.length) {
      const verb = does("checks") ? "check" : does("prints") ? "print" : "use";
      return verbed(
        verb,
        ...does("checks") ? [] : evidence.printedLabels(group).slice(0, 1),
        own,
        ...taken,
        subject,
        "summary",
      );
    }
    if (outputs.every(({ name }) => inputs.some((input) => input.name === name))) {
      const { added, changed } = evidence.columnsAssigned(group);
      const adding = added.length < 3 ? added.join("_and_") : own || "derived_columns";
      const loops = units.some(({ code }) => /^(for|while)_/.test(code.node?.type ?? ""));
      const cleans = changed.length || !loops && topics.get(units[units.length - 1].cell) === "clean";
      const verb = cleans ? "clean" : loops ? "update" : "prepare";
      return [
        ...added.length > changed.length ? verbed("add", adding, "derived_columns", ...added) : [],
        ...verbed(
          verb,
          changed.length === 1 && units.length === 1 ? changed[0] : "",
          ...meanings,
          own,
          ...changed,
          subject,
          "data",
        ),
      ];
    }
    const makers = given.map((name) => evidence.makerOf(group, name));
    const verb = inputs.length ? "compute" : "make";
    const isOneThing = !own || outputs.length === 1 && isUsedLater(given[0]);
    return [
      ...verbed(verb, isOneThing ? meanings[0] : ""),
      // It may start with a verb that the list lacks.
      ...isOwn && own === title && title.includes("_") ? [title] : [],
      ...verbed(verb, own, ...meanings, subject, ...makers, ...classes, inputs.length ? "values" : "data"),
    ];
  }
}

/** For a variable such as `df`, what the stage that returns it is named for, which may be nothing. */
export function tellingName(variable: string, stage: string): string | undefined {
  const subject = subjectOf(stage);
  if (!isPlaceholder(variable)) return undefined;
  return subject.length <= 24 && subject !== stage && !isBuiltin(subject) && !/^\d|_again$/.test(subject)
    ? subject
    : "";
}

/** The variable for what a drawing stage returns. */
export function figureName(stage: string, count: "one" | "many"): string {
  return `${stage.replace(/^plot_/, "")}_${count === "one" ? "figure" : "figures"}`;
}

/** Names for a dataclass with these of a stage's outputs, best first. They are short, since code spells them often. */
export function bundleNames({ name, statements }: Stage, fields: readonly Value[]): string[] {
  const names = fields.map((field) => field.name);
  const meanings = names.map(meaningOf).map((meaning) => meaning.split("_"));
  const common = meanings.flat().find((word) =>
    word && meanings.filter((one) => one.includes(word)).length > names.length / 2
  );
  const subject = objectOf(name).split(/_(?:of|by|to|in|on|for|with|from|and)_/)[0];
  const short = subject.split("_").slice(-2).join("_");
  const [verb] = name.split("_");
  const isGrid = statements.some(({ text }) => /\b(meshgrid|mgrid)\b/.test(text));
  return [
    ...isSplit(names) ? ["split", joined(short, "split")] : [],
    ...common && !isSplit(names)
      ? [/^(train|test)$/.test(common) ? `${common}_data` : common.replace(/(?<!s)$/, "s")]
      : [],
    ...isGrid ? ["grid"] : [],
    ...verb === "fit" || verb === "train"
      ? [short.length < 14 ? joined(short, "fit") : "fit", "training"]
      : [],
    ...verb === "evaluate" ? ["evaluation"] : [],
    // A word that was cut from a longer phrase may be no noun.
    subject === objectOf(name) ? subjectOf(short) : "",
    subjectOf(
      objectOf(name).split("_").slice(-2).join("_").replace(/^(of|by|to|in|on|for|with|from|and)_/, ""),
    ),
    ...["data", "results"].map((ending) => joined(subject.split("_").at(-1) ?? "", ending)),
    joined(subject, "results"),
  ].filter((one) => /^[a-z]/.test(one) && !isBuiltin(one));
}
