import { join } from "node:path";
import { withScratch } from "../../support/file_system.ts";
import { quoted } from "../../support/text.ts";
import { type Declared, nameOf } from "./requirements.ts";
import { type Building, installCommand, runTool } from "./tools.ts";

export interface Limits extends Omit<Declared, "requirements"> {
  /** Nothing is taken that was published after this day. */
  asOf?: string;
  /** No code of these runs to install them. */
  wheelsOnly?: string[];
}

/** For an old date, a release with no wheel would take minutes to fail in a compiler. */
const COMPILED = "numpy scipy pandas matplotlib scikit-learn pillow pyarrow statsmodels h5py".split(" ");

/** uv or pip, held to one set of limits. */
export class Installer {
  constructor(private readonly limits: Limits, private readonly building: Building) {}

  /** Gives the problem, if there is one. */
  async install(python: string, lines: string[]): Promise<string | undefined> {
    if (!lines.length) return undefined;
    const { asOf } = this.limits;
    const names = quoted(new Set(lines.flatMap((line) => nameOf(line) ?? [])));
    this.building.onProgress?.({ activity: `installing ${names}${asOf ? ` as of ${asOf}` : ""}` });
    return (await this.#run(installCommand(python, ["-r"]), lines)).problem;
  }

  /** Together if it can, else one by one, always beside `kept`. Gives the problem of each line that failed. */
  async installEach(python: string, lines: string[], kept: string[]): Promise<Map<string, string>> {
    const failed = new Map<string, string>();
    for (const line of await this.install(python, [...lines, ...kept]) ? lines : []) {
      const problem = await this.install(python, [line, ...kept]);
      if (problem) failed.set(line, problem);
    }
    return failed;
  }

  /** The versions that an install on Python `version` would take, or undefined if none fit. */
  async resolve(version: string, lines: string[]): Promise<[name: string, version: string][] | undefined> {
    const { output, problem } = await this.#run(["uv", "pip", "compile", "--python-version", version], lines);
    return problem
      ? undefined
      : [...output.matchAll(/^([\w.-]+)==(\S+)/gm)].map(([, name, pin]) => [name, pin]);
  }

  #run(command: string[], lines: string[]) {
    const { constraints, indexes, asOf, wheelsOnly = [] } = this.limits;
    return withScratch((folder) => {
      const [wanted, limits] = [join(folder, "requirements.txt"), join(folder, "constraints.txt")];
      Deno.writeTextFileSync(wanted, [...indexes, ...lines].join("\n"));
      Deno.writeTextFileSync(limits, constraints.join("\n"));
      const binary = [...wheelsOnly, ...asOf ? COMPILED : []].flatMap((name) => ["--only-binary", name]);
      const dated = asOf ? ["--exclude-newer", `${asOf}T23:59:59Z`] : [];
      // A source archive is built with setuptools 40.8 or later.
      if (asOf && asOf < "2019-03") dated.push("--exclude-newer-package", "setuptools=2019-03-01");
      return runTool([...command, wanted, "-c", limits, ...binary, ...dated], this.building);
    });
  }
}
