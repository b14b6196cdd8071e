import { sep } from "node:path";
import { TOOL_FOLDER } from "../../../support/file_system.ts";
import { homeDir, realPath } from "../../../support/paths.ts";

const SYSTEM_FOLDERS =
  "/dev/ /proc/ /sys/ /etc/ /usr/ /bin/ /lib/ /var/cache/ /System/ /Library/ /private/etc/";
/** Where libraries keep their own files and downloads. */
const HOME_FOLDERS = [
  ..."AppData scikit_learn_data seaborn-data nltk_data statsmodels_data tensorflow_datasets".split(" "),
  // macOS also keeps the user's cloud drives in Library.
  ...["Application Support", "Caches", "Fonts", "Jupyter", "Logs", "Preferences", "Python"].map((name) =>
    `Library/${name}`
  ),
];
const CACHE_VARIABLES =
  "MPLCONFIGDIR IPYTHONDIR XDG_CACHE_HOME XDG_CONFIG_HOME SCIKIT_LEARN_DATA SEABORN_DATA HF_HOME NUMBA_CACHE_DIR";

/** Folders that are not watched: those of other tools, and those that another nbproof may write during a run. */
export const UNWATCHED_FOLDER = new RegExp(`${TOOL_FOLDER.source}|^\\.nbproof(-local)?$|.*\\.verify$`);

/** The starts of the paths that belong to the system or to libraries, and not to the user. */
export function ignoredPrefixes(): string[] {
  const home = homeDir();
  return [
    ...SYSTEM_FOLDERS.split(" "),
    ...home
      ? [".", ...HOME_FOLDERS.map((name) => name + sep)].map((name) => realPath(home) + sep + name)
      : [],
    ...CACHE_VARIABLES.split(" ").flatMap((name) => Deno.env.get(name) || []).map((path) =>
      realPath(path) + sep
    ),
  ];
}
