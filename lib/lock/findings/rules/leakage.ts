import { positionalArguments, rootBinding } from "../../../source/program/expressions.ts";
import { type Binding, type Call, factOf, type Graph, type SyntaxNode } from "../../../source/program/mod.ts";
import { originsOf } from "../../../source/program/origins.ts";
import type { Finding } from "../finding.ts";
import { actor, placeOf, shownCall } from "./rule.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** What these learn is at most which categories there are, and that says nothing of the test rows' answers. */
const LEARNS_NOTHING_OF_USE =
  /\.(?:(?:Label|OneHot|Ordinal)Encoder|\w*Binarizer|Normalizer|(?:Function|Column)Transformer|PolynomialFeatures|\w*Hash\w+|DictVectorizer|FeatureUnion|Pipeline|make_\w+)$/;

/** Something is fitted on rows that are later used to test, so the test looks better than new rows will. */
export function* leakage(graph: Graph): Iterable<Finding> {
  const splits = graph.calls.filter((call) => useOf(call) === "splits");
  const tests = [...splits, ...graph.calls.filter(({ name }) => /\.cross_val\w+$/.test(name))];
  if (!tests.length) return;
  const fits = graph.calls.filter((call) => isFit(call) && dataOf(call) && learnsFromRows(graph, call));
  for (const fit of fits) {
    const test = tests.find((one) => isFittedBefore(graph, fit, one)) ??
      splits.find((one) => isFittedAfter(graph, fit, one, fits));
    if (!test) continue;
    const rows = useOf(test) === "splits" ? "sets aside to test" : "tests on";
    yield {
      kind: "leakage",
      severity: "warning",
      ...placeOf(fit, test.cell),
      names: [],
      message: prose(
        actor(fit),
        ` fits with ${shownCall(fit)} on rows that `,
        cellLabel(test.cell),
        ` ${rows}, so the test may look better than new rows will. `,
        "Fit on the training rows only, or make it a step of a scikit-learn pipeline.",
      ),
    };
  }
}

function useOf({ name }: Call) {
  return factOf(name).rows;
}

function isFit(call: Call): boolean {
  return /\.fit(?:_transform|_resample|_sample)?$/.test(call.name) ||
    useOf(call) === "learns scale" && call.name.startsWith("sklearn");
}

/** The rows that a call is about. Cross-validation takes the model first. */
function dataOf({ node, name }: Call): SyntaxNode | undefined {
  return positionalArguments(node)[name.includes(".cross_val") ? 1 : 0];
}

/** A pipeline learns if one of its steps does. */
function learnsFromRows(graph: Graph, { node, name, order }: Call): boolean {
  if (!name.includes("(") && !name.startsWith("?")) return true;
  const { calls } = originsOf(graph, node.children[0].children[0], order, (call) => isFit(call));
  return [...calls].some(({ name }) =>
    /^(?:sklearn|imblearn|xgboost|lightgbm|catboost|category_encoders)\.[\w.]*\b[A-Z]\w+$/.test(name) &&
    !LEARNS_NOTHING_OF_USE.test(name)
  );
}

/** `X = scaler.fit_transform(X)`, and then `train_test_split(X)`. */
function isFittedBefore(graph: Graph, fit: Call, test: Call): boolean {
  const [fitted, tested] = [dataOf(fit), dataOf(test)];
  if (!fitted || !tested || fit.order > test.order) return false;
  // What comes before an earlier split is about that split.
  const { calls } = originsOf(graph, tested, test.order, (call) => useOf(call) === "splits");
  if (!calls.has(fit)) return false;
  // The folds of a training set choose a model, and the rows that were set aside still test it.
  if (useOf(test) !== "splits" && [...calls].some((call) => useOf(call) === "splits")) return false;
  if (!fit.name.endsWith(".fit")) return true;
  const transformed = [...calls].filter((call) => useOf(call) === "applies").flatMap((call) =>
    dataOf(call) ?? []
  );
  return transformed.some((data) => isSameData(graph, data, fitted));
}

/** After the split, `model.fit(X)` or `scaler.fit(X_test)`, and then the same object gets `X_test`. */
function isFittedAfter(graph: Graph, fit: Call, split: Call, fits: Call[]): boolean {
  const [fitted, whole] = [dataOf(fit), dataOf(split)];
  if (!fitted || !whole) return false;
  const isTestRows = (node: SyntaxNode | undefined, order: number) =>
    !!node && sidesOf(graph, node, order, split).join() === "1";
  const isOnTestRows = isTestRows(fitted, fit.order);
  if (isOnTestRows && !fit.name.endsWith(".fit")) return true;
  if (!isOnTestRows && !isSameData(graph, fitted, whole)) return false;
  const object = objectOf(graph, fit);
  const refit = fits.find((other) => other.order > fit.order && objectOf(graph, other) === object)?.order ??
    Infinity;
  return !!object &&
    graph.calls.some((call) =>
      call.order > fit.order && call.order < refit && objectOf(graph, call) === object && !isFit(call) &&
      isTestRows(dataOf(call), call.order)
    );
}

/** Which results of `split` a value comes from: 0 for the training side, 1 for the test side. */
function sidesOf(graph: Graph, node: SyntaxNode, order: number, split: Call): number[] {
  const { bindings } = originsOf(
    graph,
    node,
    order,
    (call) => useOf(call) === "splits" || isFit(call) && call.name.endsWith(".fit"),
  );
  const fromSplit = [...bindings].filter(({ itemOf }) => itemOf === split.node);
  return [...new Set(fromSplit.map(({ node }) => node.outer.children.indexOf(node) % 2))];
}

function objectOf({ resolved }: Graph, { node }: Call): Binding | undefined {
  const callee = node.children[0];
  const assigned = node.outer.type === "assignment" && /\.fit$/.test(callee.text) &&
    !resolved.has(callee.children[0]);
  const binding = callee.type === "attribute" ? rootBinding(resolved, callee) : undefined;
  return assigned ? [...resolved.values()].find(({ value }) => value === node) : binding?.aliasOf ?? binding;
}

function isSameData({ resolved }: Graph, one: SyntaxNode, other: SyntaxNode): boolean {
  const root = rootBinding(resolved, one, true);
  return one.text === other.text && root === rootBinding(resolved, other, true);
}
