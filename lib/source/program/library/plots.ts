import type { Row } from "./fact.ts";

const PYPLOT = "matplotlib mpl_toolkits pylab seaborn";

/** Calls that draw, and those that set the style of later figures. */
export const PLOTS: Row[] = [
  {
    in: "matplotlib pylab",
    names: "rc rcdefaults rcParams rcParams.* use register* set_cmap switch_backend ion ioff",
    role: "sets plot style",
  },
  {
    in: "matplotlib.style matplotlib.pyplot.style matplotlib.font_manager",
    names: "*",
    role: "sets plot style",
  },
  { in: "seaborn", names: "set set_* reset_*", role: "sets plot style" },
  {
    in: "plotly altair",
    names: "templates.* renderers.* enable init_notebook_mode",
    role: "sets plot style",
  },
  { in: "seaborn", names: "load_dataset", role: "computes", gives: "pandas" },
  { in: "seaborn", names: "*palette", role: "computes", gives: "builtins" },
  { in: "matplotlib.animation matplotlib.widgets", names: "*", role: "unknown" },
  { in: "mpl_toolkits", names: "mplot3d Axes3D", importSetsUp: true },
  { in: "matplotlib pylab", names: "imread date2num num2date", role: "computes", gives: "numpy" },
  {
    in: "matplotlib.colors matplotlib.cm matplotlib.pyplot.cm matplotlib.ticker matplotlib.dates",
    names: "*",
    role: "computes",
    returns: "holder",
    gives: "numpy",
  },
  {
    in: `${PYPLOT} pandas.plotting statsmodels.graphics missingno`,
    names: "*",
    role: "draws",
    gives: "matplotlib",
  },
  // These are the methods of the arrays that `hist` and its like give.
  {
    on: PYPLOT,
    names: "sum mean max min argmax argmin astype copy tolist",
    role: "computes",
    gives: "numpy",
    mutates: undefined,
  },
  { on: PYPLOT, names: "*", role: "draws", mutates: "self", gives: "matplotlib" },

  // Other libraries draw on pyplot's figures.
  { on: "pandas geopandas xarray ?", names: "plot plot.* hist boxplot", role: "draws", gives: "matplotlib" },
  {
    in: "sklearn scipy statsmodels xgboost lightgbm networkx shap",
    names: "plot plot_* *_plot *Display *Display.* dendrogram qqplot probplot draw draw_*",
    role: "draws",
    returns: "new",
    gives: "matplotlib",
  },
  { on: "sklearn statsmodels", names: "plot plot_*", role: "draws", gives: "matplotlib" },

  // What is called so probably draws, besides whatever else it does.
  { in: "*", on: "*", names: "plot plot_* *_plot draw draw_*", probablyDraws: true },

  // A chart is an object of its own.
  { in: "plotly.data", names: "*", role: "computes", gives: "pandas", loadsData: true },
  { in: "plotly altair", names: "*", role: "draws", returns: "holder" },
  { on: "plotly", names: "show to_* write_*", role: "draws", mutates: undefined, returns: "new" },
  { on: "plotly", names: "*", role: "draws", mutates: "self", returns: "self" },
  { on: "altair", names: "*", role: "draws", returns: "holder" },
];
