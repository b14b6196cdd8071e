import type { Candidate } from "../../lock/trial/candidate.ts";
import { pathOf } from "../../running/record/names.ts";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { parseNotebook } from "../../source/notebook/read.ts";
import { textIfThere } from "../../support/file_system.ts";

/**
 * Packages whose native code reads no file of the user's, or only through functions that the observer knows. DuckDB is
 * not among them, since a query can work out a file's name.
 */
const OBSERVED_NATIVE = new RegExp(
  `^_?(${
    [
      "numpy|scipy|pandas|polars\\w*|pyarrow|sklearn|statsmodels|numexpr|bottleneck|lightgbm|xgboost|h5py|cftime|shapely",
      "matplotlib|kiwisolver|contourpy|PIL|fontTools|threadpoolctl|joblib|psutil|zmq|tornado|greenlet|sqlalchemy|wrapt",
      "yaml|ujson|orjson|simplejson|msgpack|markupsafe|regex|rpds|pydantic(_core)?|charset_normalizer|tomli|xxhash",
      "zstandard|lz4|brotli|cramjam|\\w+__mypyc",
    ].join("|")
  })$`,
);
/** A database has a clock of its own. */
const CLOCK_IN_SQL = /current_(date|time)|\bnow\(\)|'now'|\b(date|time|datetime|julianday|unixepoch)\(\)/i;
/** pyarrow's own ways to open a file, which are native classes that the observer cannot wrap. */
const UNOBSERVED_OPEN = /\b(OSFile|LocalFileSystem|FileSystem\.from_uri)\b/;

/** Whether a run may have consulted more than the observer saw. */
export async function mayDependOnUnseen(run: Candidate): Promise<boolean> {
  const { consulted, recording, spawned, lacking } = run;
  const reachedOut = spawned || recording.connected || !!recording.drivers?.length || consulted.url.size > 0;
  const hasUnknownCode = [...consulted.native].some((name) => !OBSERVED_NATIVE.test(name));
  return reachedOut || hasUnknownCode || consulted.unseen.size > 0 || lacking.length > 0 ||
    await codeLooksFurther(run);
}

/**
 * Whether the user's code reads the clock, or opens a file unseen. Libraries read the clock all the time, so the run
 * cannot tell whether a result does.
 */
async function codeLooksFurther({ subject, recording, cwd }: Candidate): Promise<boolean> {
  const [{ buildGraph }, { clockRead, tellsTheTime }] = await Promise.all([
    import("../../source/program/build_graph.ts"),
    import("../../lock/findings/rules/clock_read.ts"),
  ]);
  const modules = recording.modules.map(({ name }) => pathOf(name, cwd)).map((path): Notebook => ({
    ...parseNotebook(path, `# %%\n${textIfThere(path)}`),
    path,
    name: path,
    sha256: "",
  }));
  for (const code of [...subject.kind === "notebook" ? [subject.notebook] : [], ...modules]) {
    const text = runnableCells(code).map(({ source }) => source).join("\n");
    if (CLOCK_IN_SQL.test(text) || UNOBSERVED_OPEN.test(text)) return true;
    const graph = await buildGraph(code, {});
    if (tellsTheTime(graph) || [...clockRead(graph)].length) return true;
  }
  return false;
}
