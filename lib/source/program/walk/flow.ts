import type { SyntaxNode } from "../syntax_node.ts";
import type { Branching } from "./listener.ts";
import type { Namespace } from "./namespace.ts";

/** How the run got to where it is. */
export interface Flow {
  certain: boolean;
  guarded: boolean;
  guessed: boolean;
  unreachable?: boolean;
  /** The code may run again, with other values. */
  repeats?: boolean;
  /** An exception or an earlier jump may leave before this point, with the names as they were then. */
  mayBeSkipped?: boolean;
  /** Names that are sure to be read although the flow is not certain. */
  opening?: SyntaxNode[];
  loop?: SyntaxNode;
  via?: string;
  /** The code in the running cell that called or ran the present code. */
  at?: SyntaxNode;
  /** The statements that may have jumped past this point. */
  exits: SyntaxNode[];
}

/**
 * Tries each path from `owner.flow`, and leaves the namespace as any of them might. `taken` is the path that the first
 * pass is known to take; past the last one, it is none of them.
 */
export function branch(
  owner: { flow: Flow; namespace: Namespace },
  paths: (() => void)[],
  options: Branching & { taken?: number },
): void {
  const { flow: outer, namespace } = owner;
  const { complete = false, guarded = false, loop, interrupted, taken } = options;
  const repeats = outer.repeats || options.isCall;
  const exits: SyntaxNode[] = [];
  const outcomes: ReturnType<Namespace["attempt"]>[] = [];
  for (const [at, path] of paths.entries()) {
    const flow: Flow = owner.flow = {
      ...outer,
      certain: outer.certain && (at === taken || (complete && paths.length === 1)) && !guarded,
      unreachable: outer.unreachable || (taken !== undefined && at !== taken && !repeats),
      repeats: repeats || !!(loop ?? options.over),
      mayBeSkipped: outer.mayBeSkipped || outer.exits.length > 0 || interrupted,
      opening: interrupted && outer.certain ? options.opening : outer.opening,
      guarded: outer.guarded || guarded,
      loop: outer.loop ?? (outer.via ? undefined : loop),
      exits: [],
    };
    outcomes.push(namespace.attempt(() => {
      if (interrupted && outcomes.length) namespace.merge([outcomes[0], new Map()]);
      path();
    }));
    exits.push(...flow.exits);
  }
  owner.flow = outer;
  const cutShort = (loop !== undefined || options.isCall) && exits.length > 0;
  namespace.merge(complete && !cutShort ? outcomes : [...outcomes, new Map()]);
  const onward = loop ? exits.filter((exit) => /^(return|raise)/.test(exit.type)) : exits;
  if (onward.length) Object.assign(outer, { certain: false, exits: [...outer.exits, ...onward].slice(-8) });
}
