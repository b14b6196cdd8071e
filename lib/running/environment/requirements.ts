// What a project declares, in pip's language, and how several declarations combine.
import { unique } from "../../support/collections.ts";
import { combinedIndexes, type Indexes } from "./indexes.ts";
import { canonicalName } from "./packages.ts";
import { allows } from "./versions.ts";

/** Lines of a requirements file, with absolute paths. */
export interface Declared extends Indexes {
  requirements: string[];
  /** Versions for what is installed for another reason. */
  constraints: string[];
  /** Those of `sources` whose dependencies come from the same index, where it has them. */
  withDependencies?: string[];
  /** What is asked for in a way that cannot be followed. Any import may stem from it. */
  unread?: string[];
  /** The distributions that are on no index: parts of the project, and those tied to a private conda channel. */
  members?: string[];
  /** The conda channels that are not known to be public. */
  channels?: string[];
  /** A specifier such as `>=3.9`. */
  pythons?: string;
  /** Nothing is taken that was published after this day. */
  asOf?: string;
}

/** Undefined for a path or URL that does not say which distribution it holds. */
export function nameOf(requirement: string): string | undefined {
  const name = /^([a-z\d][\w.-]*)\s*(?:$|[[(<>=!~;@])|#egg=([\w.-]+)/i.exec(requirement);
  return name ? canonicalName(name[1] ?? name[2]) : undefined;
}

export function isFromIndex(requirement: string): boolean {
  return !/:\/\/|\$\{/.test(requirement);
}

export function withoutVersion(requirement: string): string {
  return isFromIndex(requirement) ? requirement.replace(/^([\w.-]+\s*(?:\[.*?\])?)[^;]*/, "$1") : requirement;
}

export function pinnedVersion(requirement: string): string | undefined {
  return /^[^;,<>]*==\s*(\d[\w.!+]*?)(\.\*)?\s*(;|$)/.exec(requirement)?.[1];
}

/** The parts of one declaration, side by side. */
export function together(parts: Partial<Declared>[]): Declared {
  const all = (key: Exclude<keyof Declared, "sources" | "pythons" | "asOf">) =>
    unique(parts.flatMap((part) => part[key] ?? []));
  return {
    requirements: all("requirements"),
    constraints: all("constraints"),
    withDependencies: all("withDependencies"),
    unread: all("unread"),
    members: all("members"),
    channels: all("channels"),
    indexes: all("indexes"),
    sources: combinedIndexes(parts).sources,
    pythons: parts.find(({ pythons }) => pythons)?.pythons,
    asOf: parts.find(({ asOf }) => asOf)?.asOf,
  };
}

/** Several declarations as one, the nearest first. Each name takes its version from just one of them. */
export function merged(declarations: Declared[]): Declared {
  const chosen = new Map<string | undefined, string[]>();
  for (const { requirements, constraints } of declarations) {
    const versioned = [...requirements, ...constraints].filter((line) =>
      line !== withoutVersion(line) || !isFromIndex(line)
    );
    for (const name of unique(versioned.flatMap((line) => nameOf(line) ?? []))) {
      // Several lines for one name are alternatives for different systems, or a range and its pin.
      const [lines, nearer] = [versioned.filter((line) => nameOf(line) === name), chosen.get(name)];
      if (!nearer || narrows(lines, nearer)) chosen.set(name, lines);
    }
  }
  const all = together(declarations);
  const requirements = all.requirements.filter((line) => !all.members?.includes(nameOf(line) ?? "")).map(
    (line) => {
      const lines = chosen.get(nameOf(line));
      if (!lines || lines.includes(line)) return line;
      return lines.find((other) => !isFromIndex(other)) ?? withoutVersion(line);
    },
  );
  // A constraint can have no extras, and cannot be editable.
  const constraints = [...chosen.values()].flat().filter((line) => /^[\w.-]+\s*[[(<>=!~@]/.test(line))
    .map((line) => line.replace(/^([\w.-]+)\s*\[.*?\]/, "$1"));
  return {
    ...all,
    ...combinedIndexes([all]),
    requirements: unique(requirements),
    constraints: unique(constraints),
  };
}

/** Whether `lines` pin a version within the ranges of `nearer`. */
function narrows(lines: string[], nearer: string[]): boolean {
  const pin = lines.map(pinnedVersion).find(Boolean);
  return !!pin &&
    nearer.every((line) => isFromIndex(line) && !pinnedVersion(line) && allows(line.split(";")[0], pin));
}

/** With no version asked for, of a library or of Python. Where each package comes from stays. */
export function loosened<Given extends Declared>(declared: Given): Given {
  return {
    ...declared,
    requirements: unique(declared.requirements.map(withoutVersion)),
    constraints: unique(declared.constraints.map(withoutVersion)),
    pythons: undefined,
  };
}

export function declaresVersions({ requirements, constraints, pythons }: Declared): boolean {
  return !!pythons || [...requirements, ...constraints].some((line) => line !== withoutVersion(line));
}
