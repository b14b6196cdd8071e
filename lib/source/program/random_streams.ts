import { words } from "../../support/text.ts";
import { keywordArgument, positionalArguments, valueOf } from "./expressions.ts";
import type { Call, Graph } from "./graph.ts";
import type { SyntaxNode } from "./syntax_node.ts";

/** A library's global generator. */
export interface Stream {
  name: string;
  seeds: RegExp;
  draws: RegExp;
  remedy: string;
}

const SEEDS_ALL = /\.(?:seed_everything|set_random_seed)$|^(?:transformers|accelerate\.utils)\.set_seed$/;
export const NUMPY: Stream = {
  name: "numpy.random",
  seeds: /^(?:numpy\.random|pylab)\.(?:seed|set_state)$/,
  draws: /^numpy\.random\.(?!get_|set_|default_rng)[a-z]\w*$|^pylab\.randn?$/,
  remedy: "np.random.seed(0)",
};
const STREAMS: Stream[] = [NUMPY, {
  name: "random",
  seeds: /^random\.(?:seed|setstate)$/,
  draws: /^random\.(?!getstate)[a-z]\w*$/,
  remedy: "random.seed(0)",
}, {
  name: "torch",
  seeds: /^torch\.(?:random\.)?manual_seed$/,
  draws:
    /^torch\.(?:rand(?!om)\w*|normal|bernoulli|multinomial|nn\.(?:Linear|Conv\w+|Embedding|LSTM|GRU)|utils\.data\.random_split)$/,
  remedy: "torch.manual_seed(0)",
}, {
  name: "tensorflow",
  seeds: /^tensorflow\.random\.set_seed$/,
  draws:
    /^tensorflow\.random\.(?:normal|uniform|shuffle|truncated_normal)$|keras\.(?:models\.)?(?:Sequential|Model)$/,
  remedy: "keras.utils.set_random_seed(0)",
}];

/** These seed themselves from the system unless they are given a seed. */
export const GENERATORS =
  /^(?:numpy\.random\.(?:default_rng|RandomState|SeedSequence|PCG64\w*|MT19937|Philox|SFC64)|random\.Random)$/;

/** What in scikit-learn draws from numpy's generator by default. The splitters of `SHUFFLED` do only on request. */
const SKLEARN = new RegExp(
  "^(?:train_test_split|shuffle|resample|permutation_importance|make_(?:blobs|classification|regression|moons|circles|" +
    "friedman\\d|s_curve|swiss_roll)|\\w*ShuffleSplit|Repeated\\w*KFold|\\w*Random\\w*SearchCV|RandomForest\\w+|" +
    "ExtraTrees?\\w+|DecisionTree[CR]\\w+r|GradientBoosting\\w+|Bagging\\w+|IsolationForest|MLP\\w+|SGD\\w+|RANSAC\\w+|" +
    "\\w*KMeans|\\w*GaussianMixture|Spectral\\w+|TSNE|MDS|FastICA|TruncatedSVD|LatentDirichletAllocation|BernoulliRBM|" +
    "\\w+RandomProjection|RBFSampler|Nystroem|SMOTE\\w*|ADASYN|Random(?:Over|Under)Sampler)$",
);
const SHUFFLED = words("KFold StratifiedKFold StratifiedGroupKFold GroupKFold");

/** The global generators that a call seeds. */
export function streamsSeededBy({ name }: Call): Stream[] {
  return STREAMS.filter(({ seeds }) => seeds.test(name) || SEEDS_ALL.test(name));
}

/** The global generator that a call draws from, or that the estimator which it makes will draw from. */
export function streamDrawnBy(graph: Graph, call: Call): Stream | undefined {
  const stream = STREAMS.find(({ draws }) => draws.test(call.name)) ??
    (takesRandomState(graph, call) ? NUMPY : undefined);
  return stream && !streamsSeededBy(call).length && !hasSeed(graph, call) ? stream : undefined;
}

export function hasSeed(graph: Graph, { node }: Call): boolean {
  return ["random_state", "seed", "generator", "rng"].some((name) =>
    isSet(graph, keywordArgument(node, name))
  ) ||
    node.children[1].children.some((given) => given.type === "dictionary_splat");
}

export function isSet({ resolved }: Graph, argument: SyntaxNode | undefined): boolean {
  return !!argument && valueOf(resolved, argument).type !== "none";
}

function takesRandomState(graph: Graph, { name, node }: Call): boolean {
  const last = name.slice(name.lastIndexOf(".") + 1);
  if (/^(?:sklearn|imblearn)\.[\w.]+$/.test(name)) {
    const shuffle = keywordArgument(node, "shuffle")?.type;
    if (SHUFFLED.has(last)) return shuffle === "true";
    return SKLEARN.test(last) && !(last === "train_test_split" && shuffle === "false");
  }
  if (last === "rvs") return name.startsWith("scipy.");
  // `rng.sample(items, 3)` is the standard library's, whose generator has been judged where it was made.
  return last === "sample" && positionalArguments(node).length < 2 &&
    (name.startsWith("pandas.") ||
      name[0] === "?" && graph.cells.some(({ imports }) => imports.has("pandas")));
}
