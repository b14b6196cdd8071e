import { calledName, dottedName, keywordArgument, type Resolved, rootBinding } from "./expressions.ts";
import type { Call } from "./graph.ts";
import { isBuiltin } from "./walk/provided_names.ts";

/** What a call into a library does, apart from files, random streams and the changes in place that the walk knows. */
export type CallKind =
  | "prints"
  | "checks"
  | "formats"
  | "styles"
  | "draws"
  | "alters disk"
  | "sets up"
  | "computes"
  | "unknown";

/** Libraries whose objects are plain values: a method gives a new value, and leaves its object as it is. */
const VALUE_LIBRARIES =
  /^(?:numpy|pandas|geopandas|polars|xarray|scipy|sklearn|imblearn|statsmodels|sympy|altair|math|statistics|decimal|fractions|datetime|time|timeit|calendar|re|string|textwrap|json|pickle|joblib|copy|collections|itertools|functools|operator|typing|dataclasses|pathlib|glob|random|hashlib|platform|os\.(?:path|getcwd|getenv|listdir|environ\.get)|seaborn\.(?:load_dataset|\w*palette))\b/;

/** By the callee's dotted name. The first row that matches wins. */
const KINDS: [CallKind, RegExp][] = [
  [
    "prints",
    /^(?:print|help|display|pprint\.p\w+|IPython\.(?:core\.|lib\.)?display\.\w+|sys\.stdout\.\w+)$|^(?:pandas|\?).*\.info$/,
  ],
  ["checks", /\.assert_\w+$/],
  ["formats", /^pandas\.(?:(?:re)?set_option|options)\b|^numpy\.set_printoptions$|^polars\.Config\b/],
  [
    "styles",
    /^(?:matplotlib|pylab)\b.*\.(?:rc|rcParams|rcdefaults|style|use|register|set_cmap)\b|^seaborn\.(?:re)?set\w*$/,
  ],
  [
    "alters disk",
    /^(?:os\.(?:makedirs|remove\w*|rename|replace|system|popen|symlink|chmod)$|shutil\.|subprocess\.)|\.(?:mkdir|unlink|rmdir|touch|extractall|urlretrieve)$/,
  ],
  [
    "sets up",
    /^os\.(?!path|get|listdir|walk|environ\.get|cpu_count|stat)|^sys\.path\.|\.(?:seterr|set_config|setcontext)$/,
  ],
  ["draws", /(?:^|\.)(?:plot(?:_\w+|ting)?|hist|boxplot|imshow|savefig|dendrogram|draw\w*|\w+Display)\b/],
  ["computes", VALUE_LIBRARIES],
  ["draws", /^(?:matplotlib|mpl_toolkits|pylab|seaborn)\./],
];

/** Methods that only show what data holds. */
export const LOOKS =
  /^(?:head|tail|sample|info|describe|glimpse|value_counts|n?unique|is(?:na|null)|not(?:na|null)|null_count|duplicated|memory_usage|keys|len|type|dir|repr|str|list|tolist|to_string|format|round|get_params)$/;

/** Methods that leave their object as it is, whatever library it is from. */
const READING_METHODS =
  /^(?:sum|mean|median|std|var|min|max|count|any|all|corr|cov|quantile|arg\w+|idx\w+|nlargest|nsmallest|groupby|agg\w*|apply|map|pivot\w*|merge|join|sort_\w+|(?:re)?set_index|drop\w*|fillna|rename|replace|query|astype|reshape|copy|split|strip|lower|upper|items|values|get\w*|to_\w+|predict\w*|score|transform|decision_function|summary|show)$/;

export function kindOf(resolved: Resolved, call: Call): CallKind {
  const name = calleeOf(resolved, call);
  if (name === "print" && keywordArgument(call.node, "file")) return "computes";
  const method = calledName(call.node);
  return kindOfName(name) ??
    (isBuiltin(name) || name !== method && (LOOKS.test(method) || READING_METHODS.test(method))
      ? "computes"
      : "unknown");
}

export function kindOfName(dotted: string): CallKind | undefined {
  return KINDS.find(([, pattern]) => pattern.test(dotted))?.[0];
}

/** The callee's dotted name, also through unpacking: `ax` of `fig, ax = plt.subplots()` is matplotlib's. */
export function calleeOf(resolved: Resolved, { name, node }: Call): string {
  const whole = name[0] === "?" ? rootBinding(resolved, node.children[0])?.itemOf : undefined;
  const origin = whole && dottedName(resolved, whole);
  return origin && /^\w+\./.test(origin) ? `${origin}[]${name.slice(1)}` : name;
}
