import { dirname } from "node:path";
import { homeDir, realPath } from "./paths.ts";
import { escapeRegExp } from "./text.ts";

/** Text for a file that may be shared, with the home directory as `~`, also where JSON has escaped it. */
export function evidenceText(text: string): string {
  const home = homeDir();
  if (!home || dirname(home) === home) return text;
  const spellings = [home, realPath(home)].flatMap((path) => [JSON.stringify(path).slice(1, -1), path]);
  return text.replace(
    new RegExp(`(?<![\\w.-])(?:${spellings.map(escapeRegExp).join("|")})(?![\\w-]|\\.\\w)`, "g"),
    "~",
  );
}
