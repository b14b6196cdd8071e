// A Python of a given version or date.
import { join } from "node:path";
import { entriesOf } from "../../support/file_system.ts";
import { which } from "../../support/which.ts";
import { withLock } from "./cache.ts";
import { pythonOfEnvironment } from "./interpreter.ts";
import { today } from "./releases.ts";
import { type Building, cachePath, CannotBuild, runTool } from "./tools.ts";
import { allows } from "./versions.ts";

const OLDEST_MINOR = 7;

/** Since 3.8, a Python comes out each October. Libraries have wheels for it by the next July. */
export function minorAsOf(date: string): number {
  const [year, month] = date.split("-").map(Number);
  return Math.max(OLDEST_MINOR, year - 2012 - (month < 7 ? 1 : 0));
}

/** The version nearest to `3.minor` that the specifier `pythons` allows. If nbproof runs on none of those, `3.minor`. */
export function nearestPython(minor: number, pythons = ""): string {
  const newest = Math.max(minor, minorAsOf(today()) + 1);
  const minors = Array.from({ length: newest - OLDEST_MINOR + 1 }, (_, at) => OLDEST_MINOR + at);
  const patches = Array.from({ length: 30 }, (_, patch) => patch);
  const allowed = minors.filter((one) => patches.some((patch) => allows(pythons, `3.${one}.${patch}`)));
  return `3.${allowed.sort((a, b) => Math.abs(a - minor) - Math.abs(b - minor))[0] ?? minor}`;
}

/** Finds or fetches `version`, such as `3.9`: with uv, or else from conda-forge. */
export function pythonOfVersion(version: string, building: Building): Promise<string> {
  return withLock(`python-${version}`, building, () => foundOrFetched(version, building));
}

async function foundOrFetched(version: string, building: Building): Promise<string> {
  const [ofUv, ofConda] = [cachePath("pythons", "uv"), cachePath("pythons", version)];
  const find = async () => {
    const fetched = entriesOf(ofUv).find(({ name }) => name.startsWith(`cpython-${version}.`));
    const own = pythonOfEnvironment(ofConda) ?? (fetched && pythonOfEnvironment(join(ofUv, fetched.name)));
    if (own || !which("uv")) return own;
    const { output, problem } = await runTool(
      ["uv", "python", "find", "--system", "--no-project", version],
      building,
    );
    return problem ? undefined : output;
  };
  const conda = ["micromamba", "mamba", "conda"].find((name) => which(name));
  const fetchers = [
    ...which("uv") ? [["uv", "python", "install", "--no-bin", "--install-dir", ofUv, version]] : [],
    ...conda
      ? [[
        conda,
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        ofConda,
        "--override-channels",
        "-c",
        "conda-forge",
        `python=${version}`,
      ]]
      : [],
  ];
  let [python, problem] = [await find(), "there is no uv or conda"];
  for (const words of fetchers) {
    if (python) break;
    building.onProgress?.({ activity: `fetching Python ${version} with ${words[0]}` });
    try {
      problem = (await runTool(words, building)).problem ?? "";
    } finally {
      // A half-made Python must not be found next time.
      if (words[0] === conda && (problem || building.signal?.aborted)) {
        await Deno.remove(ofConda, { recursive: true }).catch(() => {});
      }
    }
    python = await find();
  }
  if (python) return python;
  throw new CannotBuild(
    `Python ${version} is not here, and could not be fetched: ${problem}`,
    `Install it with \`${
      version === "3.7"
        ? "micromamba create -n py37 -c conda-forge python=3.7"
        : `uv python install ${version}`
    }\`, with its program on the PATH.`,
  );
}
