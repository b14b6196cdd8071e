import { displayedName } from "../../running/record/output_names.ts";
import { STANDARD_LIBRARY } from "../../support/standard_library.ts";
import type { Context } from "../code/context.ts";
import { type Import, rootOf, targetOf } from "../code/imports.ts";
import type { Group } from "./cut/units.ts";

const ALIASES: Record<string, string> = { numpy: "np", pandas: "pd", polars: "pl", xarray: "xr" };
/** A variable of these types that is rebound from itself almost always had the same type before. */
const KEEPS_ITS_TYPE = /\.(DataFrame|ndarray)$/;

/** Spells the types that the run saw at the end of each cell. */
export class Annotator {
  constructor(
    readonly context: Context,
    readonly imports: readonly Import[],
    readonly ownClasses: readonly string[],
  ) {}

  /** The type of a variable after group `at`. It had the type `before`, if any. */
  after(name: string, groups: readonly Group[], at: number, before?: string): string {
    const binding = groups[at].units.findLast(({ binds }) => binds.has(name));
    if (!binding) return before ?? this.#any();
    const later = groups.slice(at + 1).flatMap(({ units }) => units)
      .filter(({ cell, binds }) => cell === binding.cell && binds.has(name));
    const type = this.context.facts?.types?.get(binding.cell)?.[name];
    const isKnown = later.every(({ reads }) => reads.has(name) && KEEPS_ITS_TYPE.test(type ?? ""));
    return isKnown ? this.seen(name, binding.cell) : this.#any();
  }

  /** The type of a variable after a cell. */
  seen(name: string, cell: number): string {
    const seen = [...this.context.facts?.types ?? []].sort(([a], [b]) => a - b);
    const shown = seen.find(([index]) => displayedName(index) === name)?.[1]._;
    const type = shown ?? seen.findLast(([index, types]) => index <= cell && types[name])?.[1][name];
    const text = type?.replace(/[\p{L}\w.]+/gu, (dotted) => this.#spelled(dotted) ?? "?");
    return !text || text[0] === "?" ? this.#any() : text.includes("?") ? text.split("[")[0] : text;
  }

  #any(): string {
    return this.context.names.imported({ module: "typing", member: "Any" });
  }

  #spelled(dotted: string): string | undefined {
    const { names, graph } = this.context;
    const dot = dotted.lastIndexOf(".");
    const [module, member] = [dotted.slice(0, dot), dotted.slice(dot + 1)];
    if (dot === -1) return graph.bindings.has(dotted) ? undefined : dotted;
    if (module === "__main__") return this.ownClasses.includes(member) ? member : undefined;
    const root = rootOf({ module });
    const ofRoot = this.imports.filter((one) => rootOf(one) === root);
    // A module that the notebook imports late may not be there when the package is imported.
    const isAtHand = ofRoot.length || STANDARD_LIBRARY.has(root) || root in ALIASES || root === "matplotlib";
    if (!isAtHand) return undefined;
    const own = ofRoot.find((one) => one.member === member);
    const whole = ofRoot.find((one) => targetOf(one) === module) ??
      (module in ALIASES ? { module, alias: ALIASES[module] } : undefined);
    const imported = ({ module, member, alias }: Import) => names.imported({ module, member, alias });
    return own || !whole ? imported(own ?? { module, member }) : `${imported(whole)}.${member}`;
  }
}
