import type { Mapping, Node, Table } from "../../running/record/node.ts";
import { type Exceptions, type Leeway, maskPattern } from "./exceptions.ts";
import { show } from "./show.ts";

interface Step {
  path: string;
  dotted?: string;
  /** What stands for it in a mask, if not its path. */
  mask?: string;
  /** Nothing below it is unstable on its own. */
  indivisible?: boolean;
}

/** The mask of any item among many of a kind, which are unstable together or not at all. */
const ANY = "[*]";

/** Where a part lies in an output, in the three spellings that messages, globs and masks need. */
export class Place {
  /** `model['fitted']['coef_']`. */
  path: string;
  /** `model.coef_`, as a user would reach it. */
  dotted: string;
  /** From the output, with `[*]` for any item. */
  mask = "";
  /** The mask of what is unstable when a scalar here is: never one element among many. */
  unit = "";
  leeway: Leeway;
  /** The largest magnitude in the array or column that a float here belongs to. */
  scale = 0;
  /** It is a line of a text file. */
  isLine = false;
  /** A part below it can be unstable on its own. */
  isDivisible = true;

  private constructor(readonly output: string, private readonly exceptions: Exceptions) {
    this.path = this.dotted = output;
    this.leeway = exceptions.at([output]);
  }

  static of(name: string, exceptions: Exceptions): Place {
    return new Place(name, exceptions);
  }

  get mayHaveExceptions(): boolean {
    return this.exceptions.all.length > 0;
  }

  /** What the user's `mask` hides in a text here. */
  get hidden(): RegExp[] {
    return this.leeway.mask?.map(maskPattern) ?? [];
  }

  field(name: string): Place {
    return this.enter({ path: `.${name}` });
  }

  item(position: string, alike: boolean): Place {
    return this.enter({ path: `[${position}]`, mask: alike ? ANY : undefined });
  }

  line(number: number): Place {
    return Object.assign(this.enter({ path: `[line ${number}]` }), { isLine: true });
  }

  entry(mapping: Mapping, key: Node): Place {
    const isName = typeof key === "string";
    const dotted = mapping.model ? "" : isName ? `.${key}` : undefined;
    return this.enter({
      path: `[${show(key)}]`,
      dotted,
      mask: !isName || mapping.type === "Counter" ? ANY : undefined,
    });
  }

  column(table: Table, label: Node): Place {
    const dotted = typeof label === "string" && !table.series ? `.${label}` : undefined;
    return this.enter({
      ...table.series ? { path: "", mask: ".values" } : { path: `[${show(label)}]` },
      dotted,
      indivisible: true,
    });
  }

  /** The same place, with everything below it as one part. */
  asOnePart(): Place {
    return this.enter({ path: "", indivisible: true });
  }

  scaled(scale: number): Place {
    return scale === this.scale ? this : Object.assign(this.copy(), { scale });
  }

  private enter(step: Step): Place {
    const next = this.copy();
    next.path += step.path;
    next.dotted += step.dotted ?? step.path;
    if (this.isDivisible) next.mask += step.mask ?? step.path;
    next.unit = step.mask === ANY ? this.mask : next.mask;
    next.isDivisible &&= !step.indivisible;
    if (this.mayHaveExceptions) next.leeway = this.exceptions.at([next.path, next.dotted], this.leeway);
    return next;
  }

  private copy(): Place {
    return Object.assign(Object.create(Place.prototype), this);
  }
}
