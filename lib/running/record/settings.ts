import { basename } from "node:path";
import { unique } from "../../support/collections.ts";
import { gitRoot } from "../../support/paths.ts";
import { projectRoot } from "./project_root.ts";
import type { Recording } from "./recording.ts";

/** A larger file holds data, whatever its name. */
export const LARGEST_SETTINGS_FILE = 64_000;
const SETTINGS_WORD =
  "(conf(ig)?|settings?|secrets?|cred(ential)?s?|keys?|tokens?|passwords?|auth|service.account)";
/** Python reads this pattern too. */
const SETTINGS_FILE_NAME = [
  String.raw`^\.env\b|^\.(\w+rc|pgpass)$|^(credentials|config|token)$`,
  String.raw`\.(env|ini|cfg|cnf|conf|toml|properties|pem|key)$`,
  String.raw`(^|[\W_])${SETTINGS_WORD}([\W_].*)?\.(json|ya?ml)$`,
  String.raw`(^|[\W_])(secret|key|token|password)\.txt$`,
].join("|");

/** A file such as `.env` or `config.yaml`. Its values are hidden as secrets, so it is no private input. */
export function isSettingsFile(path: string, size: number): boolean {
  return size <= LARGEST_SETTINGS_FILE && new RegExp(SETTINGS_FILE_NAME, "i").test(basename(path));
}

/** What the worker needs to tell the settings files that git leaves out. */
export function settingsToHide(cwd: string): object {
  return {
    root: projectRoot(cwd),
    is_repository: !!gitRoot(cwd),
    file_name: SETTINGS_FILE_NAME,
    largest_file: LARGEST_SETTINGS_FILE,
  };
}

/** A note for each setting that has another value now. Its placeholder hides that from the comparison. */
export function changedSettings(
  { settings: then = [] }: Recording,
  { settings: now = [] }: Recording,
): string[] {
  const changed = now.filter(({ name, fingerprint }) => {
    const earlier = then.filter((setting) => setting.name === name);
    return earlier.length && earlier.every((setting) => setting.fingerprint !== fingerprint);
  });
  return unique(
    changed.map(({ name, file }) =>
      `The setting ${name}${
        file ? ` in ${file}` : ""
      } has changed since the capture. Its value is a secret, so it is not compared.`
    ),
  );
}
