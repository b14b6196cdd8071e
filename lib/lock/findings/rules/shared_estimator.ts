import { append, groupBy, unique } from "../../../support/collections.ts";
import { quoted } from "../../../support/text.ts";
import { calledName, keywordArgument } from "../../../source/program/expressions.ts";
import type { Finding } from "../finding.ts";
import type { Binding, Call, Graph } from "../../../source/program/graph.ts";
import { factOf, valueFactOf } from "../../../source/program/library/lookup.ts";
import { named, placeOf } from "./rule.ts";
import { cellNumbers, homesOf } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** One estimator object serves as two models, so fitting one of them refits the other. */
export function* sharedEstimator(graph: Graph): Iterable<Finding> {
  yield* sharedSteps(graph);
  yield* refitted(graph);
}

function* sharedSteps(graph: Graph): Iterable<Finding> {
  const uses = new Map<Binding, Call[]>();
  for (const call of graph.calls) {
    const makesPipeline = factOf(call.name).returns === "holder" && valueFactOf(call.name).fitsItsSteps;
    if (!makesPipeline || keywordArgument(call.node, "memory")) continue;
    for (const step of call.given.filter(mayBeEstimator)) append(uses, step, call);
  }
  for (const [step, calls] of uses) {
    const last = calls.at(-1)!;
    if (calls.length < 2 && !isKeptEachTurn(last, step)) continue;
    const cells = unique(calls.map((call) => call.cell));
    yield {
      kind: "shared_estimator",
      severity: "warning",
      ...placeOf(last, ...cells, step.cell),
      names: [step.name],
      message: prose(
        "Several pipelines in ",
        cellNumbers(cells.map((cell) => cell.index), homesOf(graph.notebook)),
        " share ",
        named(step.name),
        " as a step, so fitting one refits the others. Give each its own with `sklearn.base.clone`.",
      ),
    };
  }
}

function mayBeEstimator({ kind, value, origin }: Binding): boolean {
  return kind === "assignment" && /^(?:call|list|tuple)$/.test(value?.type ?? "") &&
    !/^str\(|FunctionTransformer\(\)$/.test(origin ?? "");
}

/** Whether a loop or a comprehension collects a pipeline a turn, all around one `step`. */
function isKeptEachTurn({ node, loop }: Call, step: Binding): boolean {
  const fit = node.outer.parent;
  const made = fit?.type === "call" && node.field === "object" && calledName(fit) === "fit" ? fit : node;
  const holder = /^(?:tuple|pair)$/.test(made.outer.type) ? made.outer.outer : made.outer;
  if (holder.type.endsWith("_comprehension")) return true;
  const isStored = holder.type === "argument_list"
    ? calledName(holder.outer) === "append"
    : holder.child("left")?.type === "subscript";
  return isStored && !!loop && step.loop !== loop;
}

/** `a = model.fit(X)` and `b = model.fit(Y)`: `fit` returns the model itself. */
function* refitted(graph: Graph): Iterable<Finding> {
  const fits = [...graph.bindings.values()].flat().filter(({ aliasOf, value }) =>
    aliasOf && value?.type === "call" && calledName(value) === "fit"
  ).sort((a, b) => a.order - b.order);
  for (const [model, results] of groupBy(fits, (fit) => fit.aliasOf!)) {
    const names = unique(results.map((result) => result.name)).filter((name) => name !== model.name);
    if (names.length < 2) continue;
    yield {
      kind: "shared_estimator",
      severity: "warning",
      ...placeOf(results.at(-1)!, ...results.map((result) => result.cell)),
      names: [model.name, ...names],
      message:
        `${quoted(names)} are one object, \`${model.name}\`, since \`fit\` returns the model itself, so ` +
        "only the last fit is kept. Fit a `sklearn.base.clone` each time.",
    };
  }
}
