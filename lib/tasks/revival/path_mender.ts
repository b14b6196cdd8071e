// Finds the rules that lead a notebook's paths to the project's files.
import { basename, dirname, join, posix, resolve } from "node:path";
import type { Change, Mend } from "../../source/program/mends/mend.ts";
import { mendsAt, pathRules } from "../../source/program/mends/mended.ts";
import { mendedPath, type PathRule, type PathString, pathStrings } from "../../source/program/mends/paths.ts";
import { partAt, partsOf } from "../../source/program/parts.ts";
import { type Cell, type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { EXIT, UserError } from "../../support/errors.ts";
import { exists, homeDir, isInside, portableRelative, statOf, typedPath } from "../../support/paths.ts";
import { listed, shellJoin } from "../../support/text.ts";
import { type Fits, portable, type ProjectFiles } from "./project_files.ts";
import { cellLabel } from "../../source/notebook/cell_names.ts";
import { prose } from "../../support/prose.ts";

/** A string of the notebook, or a folder that it starts with. */
interface Written extends Pick<PathString, "text" | "isStart"> {
  /** After the mends so far. */
  now: string;
}

const DATA_FILE = /^[^/*{}%][^*{}%\n]*\.[a-z]\w{0,7}$/i;

/** Mends the paths of one cell, given the mends so far. `notebook` is as it was saved. */
export class PathMender {
  /** The working folder when the cell runs. */
  readonly here: string;
  readonly #rules: PathRule[];
  readonly #strings: PathString[];

  constructor(
    private readonly notebook: Notebook,
    private readonly cell: Cell,
    mends: readonly Mend[],
    /** Where the notebook starts. */
    readonly start: string,
    private readonly files: ProjectFiles,
  ) {
    const part = partAt(partsOf(notebook), cell.index);
    const cells = runnableCells(notebook).filter(({ index }) => part === partAt(partsOf(notebook), index));
    this.#rules = pathRules(mendsAt(notebook, cell, mends));
    this.#strings = cells.flatMap(({ source }) => pathStrings(source));
    const entered = cells.filter(({ index }) => index <= cell.index).flatMap(({ source }) =>
      pathStrings(source)
    )
      .filter(({ isEntered }) => isEntered).map((string) => this.now(string));
    this.here = entered.reduce(
      (folder, path) => exists(resolve(folder, path)) ? resolve(folder, path) : folder,
      start,
    );
  }

  now(string: Pick<PathString, "text" | "isStart">): string {
    return mendedPath(string, this.#rules) ?? string.text;
  }

  absolute(path: string): string {
    return resolve(this.here, path.replace(/^~(?=\/)/, homeDir() ?? "~"));
  }

  /** For a file or folder that the code wants to read. Throws if several fit. */
  forReading(path: string, { unpacks = false } = {}): Mend[] {
    const wanted = this.absolute(path);
    // A listing often comes before the files below it are read, and those tell more than the folder's name.
    const below = this.#starts().map(({ now }) => this.absolute(now)).filter((one) =>
      one !== wanted && isInside(wanted, one)
    );
    for (const one of [wanted, ...below]) {
      const fits = this.files.file(one, this.here, { unpacks });
      if (fits.candidates.length) return this.#leading(one, fits);
    }
    if (DATA_FILE.test(basename(wanted))) return [];
    const byName = this.files.folder(wanted, this.here);
    const names = this.#strings.map(({ text }) => text.replace(/^\.?\//, "")).filter((text) =>
      DATA_FILE.test(text)
    );
    const holding = this.files.holding(names);
    const byContent = { sure: holding.length === 1 ? holding[0] : undefined, candidates: holding };
    const isEntered = this.#strings.some((string) =>
      string.isEntered && this.absolute(this.now(string)) === wanted
    );
    const fallback = isEntered ? { sure: this.here, candidates: [this.here] } : byContent;
    return this.#leading(
      wanted,
      [byName, byContent].find(({ sure }) => sure) ?? (byName.candidates.length ? byName : fallback),
    );
  }

  /** Where outputs go that the code sends to `folder`. One on another machine is replaced by one in the project. */
  placeFor(folder: string): string {
    const wanted = this.absolute(folder);
    const isOnADrive = /(^|\/)[a-z]:(\/|$)/i.test(portableRelative(this.here, wanted));
    const isRelative = !/^[/~]/.test(folder);
    const mayBeMade = isInside(this.files.root, wanted) ||
      (isRelative && !exists(join(this.files.root, ".git")));
    return mayBeMade && !isOnADrive ? wanted : join(this.here, "output");
  }

  /** For a folder that an output should go to. */
  forWriting(folder: string): Mend[] {
    const [wanted, place] = [this.absolute(folder), this.placeFor(folder)];
    const moved = place === wanted ? [] : this.#rulesFor(wanted, place);
    if (place !== wanted && !moved.length) return [];
    const path = portableRelative(this.start, place);
    const made = this.mend({ kind: "folder", path }, `The folder ${path} is made for the outputs.`);
    return [...moved.map((rule) => this.ofRule(rule)), ...exists(place) ? [] : [made]];
  }

  ofRule(rule: PathRule): Mend {
    return this.mend(
      {
        kind: "path",
        ...rule,
        wasMissing: !rule.isTail && rule.from !== rule.to && !exists(resolve(this.start, rule.from)),
      },
      `${rule.from} is taken to be ${rule.to === "." ? "the notebook's folder" : rule.to}.`,
    );
  }

  mend(change: Change, detail: string): Mend {
    return {
      ...change,
      cell: this.cell.index,
      detail,
      part: partAt(partsOf(this.notebook), this.cell.index)?.name,
    };
  }

  #leading(wanted: string, { sure, candidates }: Fits): Mend[] {
    if (sure) return this.#rulesFor(wanted, sure).map((rule) => this.ofRule(rule));
    const [rule] = candidates.length ? this.#rulesFor(wanted, candidates[0], { broad: false }) : [];
    if (!rule) return [];
    const shown = candidates.map(typedPath);
    const choice = `${rule.from}=${rule.isTail ? shown[0] : typedPath(this.absolute(rule.to))}`;
    throw new UserError(
      prose(
        "The notebook's ",
        cellLabel(this.cell),
        ` reads ${rule.from}, which is not there. It may be ${
          listed(shown, 10, "or")
        }, and nbproof does not guess which data is meant.`,
      ),
      `Choose with --map OLD=NEW, as in \`${shellJoin(["--map", choice])}\`.`,
      EXIT.noReference,
    );
  }

  /** The strings with which a path can start, and the folders of those that go on with a pattern or a name. */
  #starts(): Written[] {
    return this.#strings.filter(({ isStart }) => isStart).flatMap(({ text }) => {
      const folder = text.split(/[{%*]/)[0].replace(/[^/]*$/, "");
      return [text, folder].map((one) => one.replace(/(?<=.)\/+$/, "")).filter((one) => /[^./]/.test(one));
    }).map((text) => ({ text, isStart: true, now: this.now({ text, isStart: true }) }));
  }

  /** The rules after which the code that now asks for `wanted` asks for `found`. None if no string of the notebook spells it. */
  #rulesFor(wanted: string, found: string, { broad = true } = {}): PathRule[] {
    const starts = this.#starts().map((one) => ({ ...one, path: this.absolute(one.now) }))
      .filter(({ path }) => isInside(path, wanted)).sort((a, b) => b.path.length - a.path.length);
    const restOf = (path: string) => portable(wanted.slice(path.length));
    // A folder that is there may hold other files that the code reads, so it stays.
    const start = starts.find(({ path }) =>
      path === wanted || (!exists(path) && portable(found).endsWith(restOf(path)))
    );
    if (start) {
      const target = found.slice(0, found.length - restOf(start.path).length);
      return broad ? this.#broadened(start.text, target) : [this.#rule(start.text, target)];
    }
    const tails = this.#strings.filter(({ text }) => /[^./]/.test(text)).sort((a, b) =>
      b.text.length - a.text.length
    );
    for (const { text } of tails) {
      const end = text.replace(/^\//, "");
      if (!portable(wanted).endsWith(`/${end}`)) continue;
      const head = wanted.slice(0, -end.length - 1);
      const tail = (from: string) => ({
        from: text,
        to: text.slice(0, -end.length) + portableRelative(from, found),
        isTail: true,
      });
      if (statOf(head)?.isDirectory) return [tail(head)];
      const absent = starts.find(({ path }) => path === head);
      if (absent) return [this.#rule(absent.text, this.files.root), tail(this.files.root)];
    }
    return [];
  }

  /** The rule for the widest folder that moved with `from`, so that the notebook's other paths there follow. */
  #broadened(from: string, target: string): PathRule[] {
    const isGone = (text: string) =>
      /[^./~]/.test(text) && !exists(this.absolute(this.now({ text, isStart: true })));
    const parent = posix.dirname(from);
    if (posix.basename(from) === basename(target) && target !== this.files.root && isGone(parent)) {
      return this.#broadened(parent, dirname(target));
    }
    // As in `os.walk("/kaggle/input")`, which finds nothing and says nothing.
    const above = this.#strings.filter(({ isListed }) => isListed).map(({ text }) => text.replace(/\/+$/, ""))
      .filter((text) =>
        text.includes("/") && from.startsWith(`${text}/`) && isGone(text) && statOf(target)?.isDirectory
      );
    return [...new Set([from, ...above])].map((text) => this.#rule(text, target));
  }

  #rule(from: string, target: string): PathRule {
    const isEntered = this.#strings.some(({ text, isEntered }) => isEntered && text === from);
    return { from, to: portableRelative(isEntered ? this.start : this.here, target) };
  }
}
