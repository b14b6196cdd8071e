// What an agent's task costs in bytes, with the tools of the first release and with today's.
//
//   deno run -A bench/mcp_bytes.ts --python ENV/bin/python [--released OLD_BINARY]
//
// Without --released, this build serves the older tools too.
import { Buffer } from "node:buffer";
import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { readNotebook } from "../lib/source/notebook/read.ts";
import { selfCommand } from "../lib/support/self.ts";
import { connect } from "./mcp_client.ts";
import { printTable } from "./measure.ts";

type Call = (tool: string, args?: object) => Promise<string>;

const option = { type: "string" } as const;
const { values: options } = parseArgs({ options: { python: option, released: option } });
const env = { ...options.python && { NBPROOF_PYTHON: resolve(options.python) } };

const FEATURES = Array.from(
  { length: 39 },
  (_, n) => `df["mean_${n + 2}"] = df["sales"].rolling(${n + 2}, min_periods=1).mean()`,
);
const SOURCES = [
  "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd",
  'rng = np.random.default_rng(0)\ndf = pd.DataFrame({"sales": rng.integers(10, 99, 120)})',
  FEATURES.toSpliced(20, 0, "threshold = 50").join("\n"),
  'high = df[df["sales"] > threshold]\nprint(len(high), "busy days")',
  'share = len(high) / len(df)\nprint(f"{share:.0%} of all days")',
  'peak = high["sales"].max()\nprint("peak", peak)',
  'print(df["sales"].describe())',
  'high["sales"].plot(title="Busy days")\nplt.show()',
];
const [OLD_LINE, NEW_LINE] = ["threshold = 50", "threshold = 60"];
const changed = (source: string) => source.replace(OLD_LINE, NEW_LINE).replace(/\bhigh\b/g, "busy");

/** The task: find `threshold`, change its line, rename `high`, move cell 6 up, rerun, and look at the plot. */
async function withReleasedTools(call: Call): Promise<void> {
  await call("nb_trace", { name: "threshold" });
  await call("nb_read_cell", { cell_index: 2 });
  await call("nb_write_cell", { cell_index: 2, source: changed(SOURCES[2]) });
  await call("nb_trace", { name: "high" });
  await call("nb_read_cells", { cell_indices: "3-7" });
  for (const cell_index of [3, 4, 5, 7]) {
    await call("nb_write_cell", { cell_index, source: changed(SOURCES[cell_index]) });
  }
  await call("nb_delete_cell", { cell_index: 6 });
  await call("nb_insert_cell", { cell_index: 3, cell_type: "code", source: SOURCES[6] });
  await call("exec_stale", { block_for: 60 });
  await call("nb_read_cell", { cell_index: 7, include_images: true });
}

async function withTodaysTools(call: Call): Promise<void> {
  await call("nb_trace", { name: "threshold" });
  await call("nb_edit", {
    edits: [{ op: "replace", cell: 2, old: OLD_LINE, new: NEW_LINE }, { op: "move", cell: 6, to: 3 }],
  });
  await call("nb_rename", { name: "high", new_name: "busy" });
  await call("exec_stale", { block_for: 60, include_images: true });
}

async function inFolder<Done>(
  words: string[],
  work: (folder: string, server: Awaited<ReturnType<typeof connect>>) => Promise<Done>,
) {
  const folder = Deno.makeTempDirSync();
  const server = await connect([...words, "mcp"], folder, {
    ...env,
    NBPROOF_STATE_DIR: join(folder, "state"),
  });
  try {
    return await work(folder, server);
  } finally {
    await server.close();
    Deno.removeSync(folder, { recursive: true });
  }
}

/** The picture is the same for both, and a model pays for its pixels, so it is counted apart. */
function costOf(task: (call: Call) => Promise<void>, words: string[]) {
  return inFolder(words, async (folder, server) => {
    const notebook_path = "nb.ipynb";
    for (const source of SOURCES) {
      await server.call("insert_cell", { notebook_path, index: -1, source }, "Inserted");
    }
    await server.call("exec_all", { notebook_path, block_for: 60 }, "done");
    const cost = { calls: 0, text: 0, picture: 0 };
    await task(async (name, args) => {
      const request = { name, arguments: { notebook_path, ...args } };
      const { content, isError } = await server.request("tools/call", request);
      const text = content.map((part) => part.text ?? "").join("");
      if (isError) throw new Error(`${name}: ${text}`);
      cost.calls++;
      cost.text += Buffer.byteLength(JSON.stringify(request) + text);
      cost.picture += content.map((part) => part.data ?? "").join("").length;
      return text;
    });
    const saved = readNotebook(join(folder, notebook_path)).cells.map(({ source }) => source);
    const isDone = saved.join() === [0, 1, 2, 6, 3, 4, 5, 7].map((index) => changed(SOURCES[index])).join();
    if (!isDone || !cost.picture) throw new Error("the task was not done");
    return cost;
  });
}

const old = await costOf(withReleasedTools, options.released ? [resolve(options.released)] : selfCommand());
const now = await costOf(withTodaysTools, selfCommand());
const replies = await inFolder(selfCommand(), async (folder, server) => {
  for (const name of ["sales.ipynb", "data"]) {
    cpSync(fileURLToPath(new URL(`../examples/${name}`, import.meta.url)), join(folder, name), {
      recursive: true,
    });
  }
  const notebook = "sales.ipynb";
  const analysis = await server.call("analyze_notebook", { notebook }, "stages");
  const { out, reference_dir } = JSON.parse(await server.call("pipeline", { notebook }, "equivalent"));
  const verify = { reference: reference_dir, pipeline: `${out}/src/sales/pipeline.py:run` };
  return {
    analyze_notebook: analysis,
    verify_pipeline: await server.call("verify_pipeline", verify, '"equivalent"'),
  };
});
const rerun = await inFolder(selfCommand(), async (_, server) => {
  const notebook_path = "nb.ipynb";
  // Every cell reads the list, and only the last shows the item that changes.
  const tables = Array.from(
    { length: 28 },
    (_, n) => `print(*(f"row {i}: {i * limits[0] * ${n}}" for i in range(30)), sep="\\n")`,
  );
  for (const source of ["limits = [2, 50]", ...tables, "print(limits[1])"]) {
    await server.call("insert_cell", { notebook_path, source }, "Inserted");
  }
  await server.call("exec_all", { notebook_path, block_for: 60 }, "done");
  await server.call("set_cell", { notebook_path, index: 0, source: "limits = [2, 60]" }, "Wrote");
  return await server.call("exec_stale", { notebook_path, block_for: 60 }, "30 cells run");
});
const verdict = (isMet: boolean) => isMet ? "met" : "missed";
printTable([
  ["", "released tools", "now", "target"],
  ["calls for the task", `${old.calls}`, `${now.calls}`, ""],
  [
    "its requests and replies",
    `${old.text} B`,
    `${now.text} B (${(now.text / old.text).toFixed(2)})`,
    `a third: ${verdict(now.text <= old.text / 3)}`,
  ],
  ["its picture, in base64", `${old.picture} B`, `${now.picture} B`, ""],
  ...[
    ...Object.entries(replies).map(([tool, reply]) => [`${tool} on sales.ipynb`, reply]),
    ["a rerun of 30 cells that changes one output", rerun],
  ].map(([what, reply]) => {
    const bytes = Buffer.byteLength(reply);
    return [what, "", `${bytes} B`, `1500 B: ${verdict(bytes < 1500)}`];
  }),
]);
