// The MCP server beside the two that it replaces, on a 1 MB notebook of 41 cells.
//
//   deno run -A bench/mcp.ts --python ENV/bin/python \
//     --notebook-tools ENV/bin/notebook-tools-mcp --autonomous "ENV/bin/nb mcp"
//
// --python should be the interpreter that autonomous-notebooks runs cells with. --nbproof names a binary.
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { selfCommand } from "../lib/support/self.ts";
import { connect } from "./mcp_client.ts";
import { describeMachine, median, printTable, secondsOf } from "./measure.ts";

interface Contender {
  name: string;
  words: string[];
  overview: string;
  edit: [tool: string, indexArgument: string];
  runsCells: boolean;
}

const CALLS = 30;
const EDITED = 2;

const option = { type: "string" } as const;
const { values: options } = parseArgs({
  options: { nbproof: option, "notebook-tools": option, autonomous: option, python: option, rounds: option },
});
const wordsOf = (line?: string) =>
  line?.match(/\S+/g)?.map((word, at) => at === 0 && /[\\/]/.test(word) ? resolve(word) : word) ?? [];
const ours = { overview: "nb_overview", edit: ["nb_write_cell", "cell_index"] as Contender["edit"] };
const contenders = ([
  {
    name: "nbproof",
    words: [...options.nbproof ? wordsOf(options.nbproof) : selfCommand(), "mcp"],
    ...ours,
    runsCells: true,
  },
  { name: "notebook-tools-mcp", words: wordsOf(options["notebook-tools"]), ...ours, runsCells: false },
  {
    name: "autonomous-notebooks",
    words: wordsOf(options.autonomous),
    overview: "list_cells",
    edit: ["set_cell", "index"],
    runsCells: true,
  },
] satisfies Contender[]).filter(({ words }) => words.length);

/** Saved after a run, so that an edit has staleness to work out. */
function heavyNotebook(): string {
  const cells = Array.from({ length: 41 }, (_, index) => {
    const common = { id: `cell-${index}`, metadata: {} };
    if (index % 4 === 0) {
      return { cell_type: "markdown", ...common, source: [`## Part ${index}\n`, "Some text."] };
    }
    const data = { "image/png": randomBytes(75_000).toString("base64"), "text/plain": ["<Figure>"] };
    const above = index === 1 ? "0" : `value_${index % 4 === 1 ? index - 2 : index - 1}`;
    return {
      cell_type: "code",
      execution_count: index,
      ...common,
      outputs: index % 4 === 1 ? [{ data, metadata: {}, output_type: "display_data" }] : [],
      source: [`value_${index} = ${index === EDITED ? "0" : above} + ${index}\n`, `print(value_${index})`],
    };
  });
  const kernelspec = { display_name: "Python 3", language: "python", name: "python3" };
  return `${JSON.stringify({ cells, metadata: { kernelspec }, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
}

async function medianOf(work: (call: number) => Promise<unknown>): Promise<number> {
  const samples = [];
  for (let call = 0; call < CALLS; call++) samples.push(await secondsOf(() => work(call)));
  return median(samples);
}

/** What nbproof spends making an edit durable, which neither peer does. */
function syncSeconds(folder: string, text: string): number {
  return median(Array.from({ length: CALLS }, (_, at) => {
    const path = join(folder, `sync-${at}`);
    Deno.writeTextFileSync(path, text);
    using file = Deno.openSync(path, { write: true });
    const started = performance.now();
    file.syncSync();
    return (performance.now() - started) / 1000;
  }));
}

async function measure({ name, words, overview, edit: [editTool, indexArgument], runsCells }: Contender) {
  const folder = Deno.makeTempDirSync();
  const [notebook_path, text] = [join(folder, "heavy.ipynb"), heavyNotebook()];
  Deno.writeTextFileSync(notebook_path, text);
  const python = options.python && resolve(options.python);
  const env = { NBPROOF_STATE_DIR: join(folder, "state"), ...python && { NBPROOF_PYTHON: python } };
  const started = performance.now();
  const server = await connect(words, folder, env);
  try {
    const tools = await server.request("tools/list");
    const figures: Record<string, number> = { start: (performance.now() - started) / 1000 };
    figures.listBytes = Buffer.byteLength(JSON.stringify(tools));
    const look = () => server.call(overview, { notebook_path }, "value_39");
    figures.overviewBytes = Buffer.byteLength(await look());
    figures.overview = await medianOf(look);
    const source = (call: number) => `value_${EDITED} = ${call}\nprint(value_${EDITED} + 1000)`;
    figures.edit = await medianOf((call) =>
      server.call(editTool, { notebook_path, [indexArgument]: EDITED, source: source(call) }, `${EDITED}`)
    );
    figures.editUnsynced = figures.edit - (name === "nbproof" ? syncSeconds(folder, text) : 0);
    if (runsCells) {
      const run = () => server.call("exec_cell", { notebook_path, index: EDITED, block_for: 60 }, "done");
      figures.firstExec = await secondsOf(run);
      figures.warmExec = await medianOf(run);
      if (!Deno.readTextFileSync(notebook_path).includes(`"${1000 + CALLS - 1}\\n"`)) {
        throw new Error(`${name} saved no output`);
      }
    }
    return figures;
  } finally {
    await server.close();
    Deno.removeSync(folder, { recursive: true });
  }
}

const samples = contenders.map((): Record<string, number>[] => []);
for (let round = 0; round < Number(options.rounds ?? 7); round++) {
  for (const [at, contender] of contenders.entries()) samples[at].push(await measure(contender));
}

/** A target above 1 is in bytes; any other is a share of the better peer's time. */
const ROWS: [label: string, figure: string, target?: number][] = [
  ["start to tools/list", "start", 1 / 3],
  ["tools/list", "listBytes", 18_000],
  ["overview", "overviewBytes", 2000],
  ["overview", "overview", 1 / 3],
  ["edit a cell", "edit", 1],
  ["edit a cell, less the sync", "editUnsynced", 1 / 2],
  ["first exec", "firstExec", 1 / 2],
  ["warm exec", "warmExec", 1 / 5],
];
console.log(`${describeMachine()}\n`);
printTable([
  ["", ...contenders.map(({ name }) => name), "share of the better peer", "target"],
  ...ROWS.map(([label, figure, target]) => {
    const [own, ...peers] = samples.map((rounds) => median(rounds.map((figures) => figures[figure])));
    const isBytes = figure.endsWith("Bytes");
    const shown = (value: number) =>
      Number.isNaN(value) ? "" : isBytes ? `${value} B` : `${(value * 1000).toFixed(1)} ms`;
    const share = own / Math.min(...peers.filter((value) => !Number.isNaN(value)));
    const verdict = !isBytes && !share
      ? "needs a peer"
      : (isBytes ? own : share) <= target!
      ? "met"
      : "missed";
    const goal = target ? `${isBytes ? `${target} B` : target.toFixed(2)}: ${verdict}` : "";
    return [label, shown(own), ...peers.map(shown), share ? share.toFixed(2) : "", goal];
  }),
]);
