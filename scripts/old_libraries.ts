// Runs the value tests on the libraries of each year. `--prepare` only builds the oldest, which `deno task test` uses.
// It needs uv and micromamba.
import { delimiter, join } from "node:path";
import { exists } from "../lib/support/paths.ts";
import { ROOT, run } from "./shell.ts";

const STACK = ["pandas", "scipy", "scikit-learn", "matplotlib", "statsmodels", "xarray", "jinja2"];
const OLDEST =
  "pandas==0.23.4 numpy==1.15.4 scipy==1.1.0 scikit-learn==0.19.2 matplotlib==2.2.3 jinja2==2.10.3 markupsafe==1.1.1";

/** By year, its Python and what to install. uv cannot read the metadata of 2018's pandas, so pip installs that. */
const YEARS: Record<string, [python: string, packages: string[]]> = {
  2018: ["3.7", OLDEST.split(" ")],
  2019: ["3.7", [...STACK, "pyarrow"]],
  2020: ["3.8", [...STACK, "pyarrow"]],
  2021: ["3.9", [...STACK, "pyarrow"]],
  2022: ["3.10", [...STACK, "pyarrow", "polars"]],
  2023: ["3.11", [...STACK, "pyarrow", "polars"]],
  2024: ["3.12", [...STACK, "pyarrow", "polars"]],
  2025: ["3.13", [...STACK, "pyarrow", "polars"]],
};

async function pythonOf(year: string): Promise<string> {
  const [version, packages] = YEARS[year];
  const folder = join(ROOT, "dist/libraries", year);
  const [python, record] = [join(folder, "bin/python"), join(folder, "installed")];
  if (exists(record) && Deno.readTextFileSync(record) === `${packages}`) return python;
  await run([
    "micromamba",
    "create",
    "-yq",
    "--prefix",
    folder,
    "-c",
    "conda-forge",
    `python=${version}`,
    "pip",
  ]);
  const install = year === "2018"
    ? [python, "-m", "pip", "install"]
    : ["uv", "pip", "install", "--python", python, "--exclude-newer", `${year}-11-15`];
  await run([...install, "--quiet", "--only-binary", ":all:", ...packages]);
  Deno.writeTextFileSync(record, `${packages}`);
  return python;
}

if (Deno.args.includes("--prepare")) await pythonOf("2018");
else {
  const pythons: string[] = [];
  for (const year of Object.keys(YEARS)) pythons.push(await pythonOf(year));
  const test = ["run", "-A", "scripts/run_tests.ts", "tests/compare/old_libraries_test.ts"];
  await run([Deno.execPath(), ...test], { env: { OLD_PYTHONS: pythons.join(delimiter) } });
}
