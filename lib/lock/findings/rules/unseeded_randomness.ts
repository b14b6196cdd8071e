import { calledName, keywordArgument, positionalArguments } from "../../../source/program/expressions.ts";
import type { Call, Graph } from "../../../source/program/graph.ts";
import type { Stream } from "../../../source/program/library/fact.ts";
import { factOf, libraryOf } from "../../../source/program/library/lookup.ts";
import { hasSeed, isSet, streamDrawnBy } from "../../../source/program/random_streams.ts";
import type { Finding } from "../finding.ts";
import { actor, placeOf, shownCall } from "./rule.ts";
import { prose } from "../../../support/prose.ts";

const SEEDING: Record<Stream, string> = {
  "numpy.random": "np.random.seed(0)",
  random: "random.seed(0)",
  torch: "torch.manual_seed(0)",
  tensorflow: "keras.utils.set_random_seed(0)",
};

/** Random numbers are drawn with no seed, so results differ from run to run. */
export function* unseededRandomness(graph: Graph): Iterable<Finding> {
  const hasArgument = ({ node }: Call) =>
    node.children[1].children.some((given) => isSet(graph, given.child("value") ?? given));
  const seedsNumpy = graph.calls.some((call) =>
    factOf(call.name).seeds?.includes("numpy.random") && hasArgument(call)
  );
  const seeded = new Set<Stream>();
  for (const call of graph.calls) {
    const { name, node } = call;
    const fact = factOf(name);
    const stream = mayBeNamesake(graph, call) ? undefined : streamDrawnBy(graph, node, fact);
    if (fact.seeds) fact.seeds.forEach((each) => hasArgument(call) ? seeded.add(each) : seeded.delete(each));
    else if (fact.makesGenerator) {
      if (!hasArgument(call)) yield unseeded(call, calledName(node), "Give it one, such as 0.");
    } else if (fact.takesSeed === "none") {
      yield unseeded(
        call,
        name,
        "It takes none: use a seeded generator, or keep the value out of the results.",
      );
    } else if (fact.takesSeed === "seed") {
      if (!hasSeed(graph, node)) yield unseeded(call, calledName(node), "Pass `seed=0`.");
    } else if (!stream || seeded.has(stream)) continue;
    else if (!fact.takesSeed) yield unseeded(call, stream, `Call \`${SEEDING[stream]}\` first.`);
    else {
      // An estimator draws when it is fitted, which may be after a later seed.
      const isEstimator = /\.[A-Z]\w*$/.test(name);
      // An ensemble or a search hands its own seed on.
      const list = node.outer.type === "keyword_argument" ? node.outer.outer : node.outer;
      const isPart = list.field === "arguments" && keywordArgument(list.outer, "random_state");
      if (!(isEstimator && (seedsNumpy || isPart))) {
        yield unseeded(call, "random_state", "Pass `random_state=0`.");
      }
    }
  }
}

/** `rng.sample(items, 3)` is the standard library's method, whose generator has been judged where it was made. */
function mayBeNamesake({ cells }: Graph, { name, node }: Call): boolean {
  return libraryOf(name) === "?" &&
    (positionalArguments(node).length > 1 || !cells.some(({ imports }) => imports.has("pandas")));
}

function unseeded(call: Call, name: string, remedy: string): Finding {
  return {
    kind: "unseeded_randomness",
    severity: "warning",
    ...placeOf(call),
    names: [name],
    message: prose(
      actor(call),
      ` calls ${shownCall(call)} with no seed, so results change from run to run. ${remedy}`,
    ),
  };
}
