import { calledName } from "./expressions.ts";
import type { Binding, Call, Graph } from "./graph.ts";
import { factOf } from "./library/lookup.ts";
import { originsOf } from "./origins.ts";

const SOUNDS_LIKE_IT = /pred|prob|score|hat$|fore?cast|risk/i;

/** The variable that most likely holds the notebook's predictions, for `--predict`. */
export function proposedPredictions(graph: Graph): string | undefined {
  const usesOf = ({ name }: Call) => factOf(name).rows ?? "";
  const isOnTrainingRows = ({ node }: Call) => /train/i.test(node.children[1].text);
  const predicting = graph.calls.filter((call) => usesOf(call) === "predicts");
  if (!predicting.length || !graph.calls.some(({ name }) => name.startsWith("pandas.read_"))) {
    return undefined;
  }

  const rank = (binding: Binding): number[] | undefined => {
    const value = binding.value ?? binding.itemOf;
    if (!value || binding.kind !== "assignment") return undefined;
    const { calls } = originsOf(
      graph,
      value,
      binding.order,
      (call) => /^(?:summarizes|trains|reduces)$/.test(usesOf(call)),
    );
    const own = predicting.filter((call) => calls.has(call));
    const isPredicted = value.type === "call" && factOf(`?.${calledName(value)}`).rows === "predicts";
    if (!own.length || !isPredicted && !SOUNDS_LIKE_IT.test(binding.name)) return undefined;
    return [Number(!own.every(isOnTrainingRows)), binding.order];
  };
  const ranked = [...graph.final.values()].flatMap((bindings) => bindings.slice(-1))
    .flatMap((binding) => [rank(binding)].flatMap((keys) => keys ? { name: binding.name, keys } : []));
  return ranked.sort((a, b) => b.keys[0] - a.keys[0] || b.keys[1] - a.keys[1])[0]?.name;
}
