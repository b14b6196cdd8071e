import { delimiter, join } from "node:path";
import { type CellSpec, Project, PYTHON } from "../support/project.ts";

export const SALES = "amount\n3\n4\n5\n";
export const CELLS = [
  "import csv\namounts = [int(row['amount']) for row in csv.DictReader(open('sales.csv'))]",
  "total = sum(amounts)",
];
export const READ =
  "import csv\namounts = [int(row['amount']) for row in csv.DictReader(open('sales.csv'))]\n";
export const HONEST = `${READ}return dict(amounts=amounts, total=sum(amounts))`;

export function runFunction(body: string, keywords = "") {
  return `# refactored\ndef run(${keywords}):\n${body.replace(/^/gm, "    ")}\n`;
}

/** A pass that gives `run()` this body. */
export function rewrite(body: string, keywords = "") {
  return `pipeline.write_text(${JSON.stringify(runFunction(body, keywords))})\n`;
}

export function write(name: string, text: string) {
  return `Path(${JSON.stringify(name)}).write_text(${JSON.stringify(text)})\n`;
}

/** A project whose `claude` and `codex` are a script: each call runs the next of `passes`, which are Python. */
export class Scene extends Project {
  constructor(passes: string[], cells: CellSpec[] = CELLS, files: Record<string, string> = {}) {
    super({ "sales.csv": SALES, ...files });
    this.notebook(cells);
    const bin = join(this.home, "bin");
    Deno.mkdirSync(bin);
    const script = `#!${PYTHON}
import json, os, shutil, subprocess, sys, time
from pathlib import Path
home, project = Path(${JSON.stringify(this.home)}), Path(${JSON.stringify(this.dir)})
if sys.argv[1:] == ["--version"]:
    sys.exit(print(os.environ.get("AGENT_VERSION", "9.0.0")))
number = len(list(home.glob("call*")))
(home / f"call{number}").write_text(json.dumps(dict(args=sys.argv[1:], prompt=sys.stdin.read(), cwd=os.getcwd())))
pipeline = next(Path("src").glob("*/pipeline.py"))
exec(${JSON.stringify(passes)}[number])
if sys.argv[0].endswith("codex"):
    print(json.dumps(dict(type="turn.completed", usage=dict(input_tokens=100, output_tokens=20))))
else:
    print(json.dumps(dict(type="result", is_error=False, num_turns=2, total_cost_usd=0.25, result=globals().get('said', ''))))
`;
    for (const name of ["claude", "codex"]) Deno.writeTextFileSync(join(bin, name), script, { mode: 0o755 });
    this.env.PATH = [bin, "/usr/bin", "/bin"].join(delimiter);
    this.args = ["pipeline", "nb.ipynb", "-o", "pkg", "--package", "shop", "--repeat", "1", "--jobs", "1"];
    this.rounds = ["--refactor", "--max-rounds", String(passes.length || 1)];
  }

  readonly args: string[];
  readonly rounds: string[];

  async refactor(...flags: string[]) {
    return (await this.nbproof([...this.args, ...this.rounds, "--yes", "--json", ...flags])).json;
  }

  call(number: number): { args: string[]; prompt: string; cwd: string } {
    return JSON.parse(Deno.readTextFileSync(join(this.home, `call${number}`)));
  }

  /** Every file of the project but the reports. */
  files(folder = "."): Record<string, string> {
    return Object.assign(
      {},
      ...[...Deno.readDirSync(this.path(folder))].filter(({ name }) =>
        !/^(evidence|reference\.verify)$/.test(name)
      )
        .map(({ name, isDirectory }) =>
          isDirectory
            ? this.files(join(folder, name))
            : { [join(folder, name)]: this.read(join(folder, name)) }
        ),
    );
  }
}
