import { join, sep } from "node:path";
import { TOOL_FOLDER } from "../../../support/file_system.ts";
import { homeDir, realPath } from "../../../support/paths.ts";
import { words } from "../../../support/text.ts";

const INSTALLED = "bin sbin lib lib64 libexec include share etc Cellar cuda texlive".split(" ");
const SYSTEM_FOLDERS = [
  ..."/proc/ /sys/ /etc/ /bin/ /lib/ /var/cache/ /System/ /Library/ /private/etc/".split(" "),
  ...["/usr", "/usr/local"].flatMap((top) => INSTALLED.map((name) => `${top}/${name}/`)),
];
/** Where tools and libraries keep their own settings, caches and downloads. Any other folder may hold data. */
const HOME_FOLDERS = [
  ...words(`AppData scikit_learn_data seaborn-data nltk_data statsmodels_data tensorflow_datasets
    .cache .config .conda .pyenv .virtualenvs .cargo .npm .nvm .ipython .jupyter .matplotlib .fonts .fontconfig
    .astropy .bokeh .cmdstan .dask .duckdb .keras .nv .plotly .pytensor .theano .torch .triton .ivy2 .m2
    .aws .azure .docker .gnupg .kaggle .kube .ssh .streamlit
    .local/bin .local/lib .local/state .local/share/cartopy .local/share/fonts .local/share/jupyter
    .local/share/proj .local/share/uv .local/share/virtualenvs`),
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
    ...SYSTEM_FOLDERS,
    ...home ? HOME_FOLDERS.map((name) => join(realPath(home), name, sep)) : [],
    ...CACHE_VARIABLES.split(" ").flatMap((name) => Deno.env.get(name) || []).map((path) =>
      realPath(path) + sep
    ),
  ];
}

/** What the observer needs to tell the user's paths from others. `own` are folders of nbproof's. */
export function scopeOf(root: string, own: string[]): object {
  return {
    root,
    own: own.map((path) => join(realPath(path), "/")),
    ignored: ignoredPrefixes(),
    tool_folder: UNWATCHED_FOLDER.source,
  };
}
