import { type Declared, together } from "../requirements.ts";

/** Where conda and the Python Package Index disagree on a name. */
const RENAMED = new Map([
  ["pytorch", "torch"],
  ["matplotlib-base", "matplotlib"],
  ["seaborn-base", "seaborn"],
  ["python-graphviz", "graphviz"],
  ["py-xgboost", "xgboost"],
  ["pytables", "tables"],
]);
/** These are programs and data on conda, and their namesakes on the index have other versions. */
const NAMESAKES = ["graphviz", "tzdata", "mkl", "blas"];
/** As in `conda-forge::numpy=1.21=py39h6`, whose last part names a build. A version such as `9d` is not Python's. */
const SPECIFIER =
  /^(?:.*::)?([\w.-]+)(?: +|(?=[<>!=~]))([<>!=~]*) *(\d(?:[\d.*]|,[<>!=]+)*)(?:$|[= ]|\.?post)/;

/** A conda name can belong to a stranger on pip's index, so it gives only a version for what is needed anyway. */
export function fromCondaLines(lines: string[]): Declared {
  return together(lines.map((line) => {
    const [, name, sign, version] = SPECIFIER.exec(line) ?? [];
    if (!version || NAMESAKES.includes(name)) return {};
    const isPrefix = ["", "=", "=="].includes(sign);
    if (name === "python") return { pythons: isPrefix ? sameMinor(version) : sign + version };
    const range = isPrefix ? `==${version.replace(/\.?\*?$/, "")}.*` : sign + version;
    return { constraints: [(RENAMED.get(name) ?? name) + range] };
  }));
}

/** The specifier for the Python that `text` names, such as `python-3.9.7`. Its patch release does not matter. */
export function sameMinor(text: string): string | undefined {
  const minor = /\b3\.\d+/.exec(text)?.[0];
  return minor && `==${minor}.*`;
}
