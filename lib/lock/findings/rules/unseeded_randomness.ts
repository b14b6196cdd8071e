import { calledName, keywordArgument } from "../../../source/program/expressions.ts";
import type { Call, Graph } from "../../../source/program/graph.ts";
import {
  GENERATORS,
  hasSeed,
  isSet,
  NUMPY,
  type Stream,
  streamDrawnBy,
  streamsSeededBy,
} from "../../../source/program/random_streams.ts";
import type { Finding } from "../finding.ts";
import { actor, placeOf, shownCall } from "./rule.ts";

const UNSEEDABLE =
  /^(?:os\.urandom|secrets\.(?:token_\w+|choice|rand\w+)|uuid\.uuid[14]|random\.SystemRandom)$/;

/** Random numbers are drawn with no seed, so results differ from run to run. */
export function* unseededRandomness(graph: Graph): Iterable<Finding> {
  const hasArgument = ({ node }: Call) =>
    node.children[1].children.some((given) => isSet(graph, given.child("value") ?? given));
  const seedsNumpy = graph.calls.some((call) => NUMPY.seeds.test(call.name) && hasArgument(call));
  const seeded = new Set<Stream>();
  for (const call of graph.calls) {
    const { name, node } = call;
    const [sown, stream] = [streamsSeededBy(call), streamDrawnBy(graph, call)];
    if (sown.length) sown.forEach((each) => hasArgument(call) ? seeded.add(each) : seeded.delete(each));
    else if (stream?.draws.test(name)) {
      if (!seeded.has(stream)) yield unseeded(call, stream.name, `Call \`${stream.remedy}\` first.`);
    } else if (GENERATORS.test(name)) {
      if (!hasArgument(call)) yield unseeded(call, calledName(node), "Give it one, such as 0.");
    } else if (UNSEEDABLE.test(name)) {
      yield unseeded(
        call,
        name,
        "It takes none: use a seeded generator, or keep the value out of the results.",
      );
    } else if (/^polars\..*\.sample$/.test(name)) {
      if (!hasSeed(graph, call)) yield unseeded(call, "sample", "Pass `seed=0`.");
    } else if (stream) {
      // An estimator draws when it is fitted, which may be after a later seed.
      const isEstimator = /\.[A-Z]\w*$/.test(name);
      // An ensemble or a search hands its own seed on.
      const list = node.outer.type === "keyword_argument" ? node.outer.outer : node.outer;
      const isPart = list.field === "arguments" && keywordArgument(list.outer, "random_state");
      if (!seeded.has(NUMPY) && !(isEstimator && (seedsNumpy || isPart))) {
        yield unseeded(call, "random_state", "Pass `random_state=0`.");
      }
    }
  }
}

function unseeded(call: Call, name: string, remedy: string): Finding {
  return {
    kind: "unseeded_randomness",
    severity: "warning",
    ...placeOf(call),
    names: [name],
    message: `${actor(call)} calls ${
      shownCall(call)
    } with no seed, so results change from run to run. ${remedy}`,
  };
}
