import { channelOf, isCondaArchive, isPublicChannel, withoutChannelToken } from "../channels.ts";
import { canonicalName } from "../packages.ts";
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
  return together(lines.flatMap((line) => [versionIn(line), channelIn(line)]));
}

/** The arguments of `conda install`. */
export function fromCondaArguments(given: string[]): Declared {
  const channels = given.join(" ").matchAll(/(?<!\S)(?:-c ?|--channel[ =])(\S+)/g);
  return together([fromCondaLines(given), fromChannels([...channels].map(([, channel]) => channel))]);
}

export function fromChannels(given: string[]): Declared {
  return together([{ channels: given.filter((one) => !isPublicChannel(one)).map(withoutChannelToken) }]);
}

function versionIn(line: string): Partial<Declared> {
  const [, name, sign, version] = SPECIFIER.exec(line) ?? [];
  if (!version || NAMESAKES.includes(name)) return {};
  const isPrefix = ["", "=", "=="].includes(sign);
  if (name === "python") return { pythons: isPrefix ? sameMinor(version) : sign + version };
  const range = isPrefix ? `==${version.replace(/\.?\*?$/, "")}.*` : sign + version;
  return { constraints: [(RENAMED.get(name) ?? name) + range] };
}

/** Of `channel/linux-64::name`, or of an archive's address. */
function channelIn(line: string): Partial<Declared> {
  const address = line.split("#")[0];
  if (isCondaArchive(address)) return fromChannels([channelOf(address)]);
  const [, channel, name] = /^(.+?)(?:\/(?:noarch|(?:linux|osx|win)-\w+))?::([\w.-]+)/.exec(line) ?? [];
  if (!channel || isPublicChannel(channel)) return {};
  return { ...fromChannels([channel]), members: [canonicalName(name)] };
}

/** The specifier for the Python that `text` names, such as `python-3.9.7`. Its patch release does not matter. */
export function sameMinor(text: string): string | undefined {
  const minor = /\b3\.\d+/.exec(text)?.[0];
  return minor && `==${minor}.*`;
}
