// Gives each stage its inputs and outputs, and keeps track of the variable of `run()` that holds each value.
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import type { Use } from "../../source/program/uses.ts";
import type { Context } from "../code/context.ts";
import { replace } from "../code/insert.ts";
import { freeName } from "../code/names.ts";
import type { Piece } from "../code/piece.ts";
import { MOST_INPUTS } from "./bundles.ts";
import { canRename, IN_CAPITALS } from "./scope/constants.ts";
import type { Flow, Passed } from "./flow.ts";
import { figureName, tellingName } from "./words/naming.ts";
import type { Stage, Value } from "./types.ts";
import type { Group } from "./cut/units.ts";

interface Surroundings {
  context: Context;
  usesOf: (piece: Piece) => Use[];
  /** The statements of all stages. */
  pieces: readonly Piece[];
  /** The names that a new variable of `run()` must not have. It is added to. */
  taken: Set<string>;
}

/** It is asked about the stages in their order. */
export class Signatures {
  /** The figures so far, which are results. */
  readonly figures: Value[] = [];
  /** By the notebook's name, what each variable holds by now, as an argument would spell it. */
  readonly held: Map<string, Value>;
  readonly #tested: Set<string>;

  constructor(readonly given: ReadonlyMap<string, Value>, readonly around: Surroundings) {
    this.held = new Map(given);
    this.#tested = testedNames(around.pieces);
  }

  /** `typeOf` gives the type that a variable has after the stage. */
  next(
    name: string,
    group: Group & Flow,
    statements: Piece[],
    typeOf: (variable: string, before?: string) => string,
  ): Pick<Stage, "statements" | "inputs" | "outputs" | "mutates" | "deletes"> {
    // The data comes first, and then what `run()` was given.
    const isGiven = ({ name }: Passed) => Number(this.given.has(name));
    const inputs: Value[] = group.inputs.toSorted((a, b) => isGiven(a) - isGiven(b))
      .map((one) => ({ ...this.held.get(one.name)!, unset: this.#unset(one) }));
    if (group.figureName) {
      const figure = this.figures[this.figures.length - 1];
      inputs.unshift({ name: group.figureName, type: figure.type, expression: figure.name });
    }
    const deletes = group.deletes.map((one) => this.held.get(one)?.expression ?? one).filter((one) =>
      /^\w+$/.test(one)
    );
    const outputs = group.outputs.map((one) =>
      this.#output(one, typeOf(one.name, this.held.get(one.name)?.type), name, group)
    );
    if (group.figures) outputs.push(this.#figure(name, group.figures));
    const mayMutate = group.units.flatMap(({ work }) => work.mayMutate);
    const mutates = inputs.map(({ name }) => name).filter((name) => mayMutate.includes(name));
    return { ...this.#inLowerCase(inputs, statements, mutates), outputs, mutates, deletes };
  }

  #unset({ name, optional }: Passed): Value["unset"] {
    return !optional ? undefined : this.#tested.has(name) ? "UNBOUND" : "None";
  }

  /** A stage that returns only its `df` fills a variable of `run()` with a better name, such as `orders`. */
  #output(passed: Passed, type: string, stage: string, { inputs, outputs }: Flow): Value {
    const [{ name }, unset, { names }] = [passed, this.#unset(passed), this.around.context];
    const telling = outputs.length === 1 && !unset ? tellingName(name, stage) : undefined;
    const earlier = inputs.some((one) => one.name === name) && !this.given.has(name) &&
      this.held.get(name)?.expression;
    const variable = telling === undefined
      ? name
      : earlier || (telling && this.#claimed(telling) === telling ? telling : name);
    this.held.set(name, { name, type, unset, expression: variable === name ? undefined : variable });
    const returned = unset === "UNBOUND" ? `locals().get("${name}", ${names.helper("UNBOUND")})` : name;
    return { name: variable, type, unset, expression: returned === variable ? undefined : returned };
  }

  #figure(stage: string, kind: NonNullable<Group["figures"]>): Value {
    const { names } = this.around.context;
    const name = this.#claimed(figureName(stage, kind === "many" ? "many" : "one"));
    const figure = () => names.imported({ module: "matplotlib.figure", member: "Figure" });
    const [type, expression] = kind === "chart"
      ? [names.imported({ module: "typing", member: "Any" }), names.fresh("chart")]
      : kind === "one"
      ? [figure(), `${names.helper("take_figure")}()`]
      : [`list[${figure()}]`, `${names.helper("take_figures")}()`];
    this.figures.push({ name, type });
    return { name, type, expression };
  }

  #claimed(wanted: string): string {
    const { taken, context: { names } } = this.around;
    const name = freeName(wanted, (name) => taken.has(name) || names.imports.has(name));
    taken.add(name);
    return name;
  }

  /** `run()` keeps a parameter's name in capitals, and a stage takes it as any other argument. */
  #inLowerCase(
    inputs: Value[],
    statements: Piece[],
    mutates: string[],
  ): Pick<Stage, "inputs" | "statements"> {
    const uses = statements.flatMap(this.around.usesOf);
    const spelled = new Set(
      [...statements.flatMap((piece) => piece.nodes("identifier")), ...inputs].map(({ name }) => name),
    );
    const canLower = ({ name, unset }: Value) =>
      this.given.has(name) && IN_CAPITALS.test(name) && !unset && !mutates.includes(name) &&
      freeName(name.toLowerCase(), (lower) => spelled.has(lower)) === name.toLowerCase() &&
      uses.every((use) => use.name !== name || use.action === "read" && canRename(use));
    // So many are about to become fields of a dataclass.
    const lowered = inputs.length > MOST_INPUTS ? [] : inputs.filter(canLower).map(({ name }) => name);
    return {
      inputs: inputs.map((input) =>
        lowered.includes(input.name)
          ? { ...input, name: input.name.toLowerCase(), expression: input.expression ?? input.name }
          : input
      ),
      statements: statements.flatMap((piece) =>
        piece.edited(
          piece.uses.filter(({ name }) => lowered.includes(name)).map(({ name, node }) =>
            replace(node, name.toLowerCase())
          ),
        )
      ),
    };
  }
}

/** The variables of which the code can tell whether they are set: it deletes them, or reads them in a `try`. */
function testedNames(pieces: readonly Piece[]): Set<string> {
  const isTried = ({ parent, field }: SyntaxNode): boolean =>
    !!parent && (parent.type === "try_statement" && field === "body" || isTried(parent));
  return new Set(
    pieces.flatMap(({ uses }) => uses)
      .filter(({ action, node }) => action === "delete" || action === "read" && isTried(node))
      .map(({ name }) => name),
  );
}
