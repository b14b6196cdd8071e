import type { Row } from "./fact.ts";

/** The keywords under which libraries take a seed. */
export const SEED_KEYWORDS = ["random_state", "seed", "generator", "rng"];

/** Calls that seed a random generator, make one, or draw from one. */
export const RANDOMNESS: Row[] = [
  {
    in: "numpy.random pylab",
    names: "seed set_state",
    role: "computes",
    seeds: ["numpy.random"],
    drawsFrom: undefined,
  },
  { in: "random", names: "seed setstate", seeds: ["random"], drawsFrom: undefined },
  { in: "torch", names: "manual_seed", role: "computes", seeds: ["torch"] },
  { in: "tensorflow.random", names: "set_seed", role: "computes", seeds: ["tensorflow"] },
  {
    in: "transformers accelerate",
    names: "set_seed",
    role: "computes",
    seeds: ["numpy.random", "random", "torch", "tensorflow"],
  },
  {
    in: "*",
    names: "seed_everything set_random_seed",
    seeds: ["numpy.random", "random", "torch", "tensorflow"],
  },

  {
    in: "numpy.random random",
    names: "default_rng RandomState SeedSequence PCG64* MT19937 Philox SFC64 Random",
    makesGenerator: true,
    advances: true,
    drawsFrom: undefined,
  },
  {
    in: "numpy.random random",
    names: "Generator SystemRandom",
    advances: true,
    returns: "holder",
    drawsFrom: undefined,
  },
  { in: "numpy.random", names: "get_*", drawsFrom: undefined, mayDrawFrom: "numpy.random" },
  { in: "random", names: "getstate", drawsFrom: undefined, mayDrawFrom: "random" },
  { in: "numpy.random random", on: "numpy.random random", names: "shuffle", mutates: 0, accumulates: true },
  { in: "random", names: "choice", returns: "item" },
  { in: "numpy.random", on: "numpy.random", names: "choice permutation", returns: "items" },
  { on: "numpy.random", names: "spawn", advances: true },
  { on: "random", names: "choice", returns: "item" },
  { in: "random", on: "random", names: "choices sample", returns: "items" },
  { in: "numpy.random", names: "*", drawsFrom: "numpy.random" },
  { in: "pylab", names: "rand randn", role: "computes", drawsFrom: "numpy.random", gives: "numpy" },
  { in: "random", names: "*", drawsFrom: "random" },
  {
    in: "torch",
    names:
      "rand rand_like randn* randint* randperm normal bernoulli multinomial Linear Conv* Embedding LSTM GRU random_split",
    drawsFrom: "torch",
  },
  { in: "tensorflow.random", names: "normal uniform shuffle truncated_normal", drawsFrom: "tensorflow" },
  { in: "tensorflow keras", names: "Sequential Model", drawsFrom: "tensorflow" },

  {
    in: "os secrets uuid random",
    names: "urandom token_* randbelow randbits uuid1 uuid4 SystemRandom",
    takesSeed: "none",
  },
  { in: "secrets", names: "choice", takesSeed: "none" },
  { on: "polars", names: "sample", takesSeed: "seed" },
  { in: "sklearn imblearn scipy", names: "*", takesSeed: "random_state" },
  { on: "pandas geopandas scipy ?", names: "sample rvs", takesSeed: "random_state" },
  { on: "pandas geopandas ?", names: "sample", drawsFrom: "numpy.random" },
  { in: "scipy", names: "rvs", drawsFrom: "numpy.random" },
  { in: "sklearn", names: "KFold StratifiedKFold *GroupKFold", shuffles: false },
  { in: "sklearn", names: "train_test_split", shuffles: true },
  { on: "scipy", names: "rvs", drawsFrom: "numpy.random" },
  {
    in: "sklearn imblearn",
    names:
      `train_test_split shuffle resample permutation_importance make_blobs make_classification make_regression
      make_moons make_circles make_friedman* make_s_curve make_swiss_roll *ShuffleSplit *KFold *Random*SearchCV
      RandomForest* ExtraTree* DecisionTreeClassifier DecisionTreeRegressor GradientBoosting* Bagging* IsolationForest
      MLP* SGD* RANSAC* *KMeans *GaussianMixture Spectral* TSNE MDS FastICA TruncatedSVD LatentDirichletAllocation
      BernoulliRBM *RandomProjection RBFSampler Nystroem SMOTE* ADASYN RandomOverSampler RandomUnderSampler`,
    drawsFrom: "numpy.random",
  },
  // What is left of these libraries may draw too, unless it is listed here. PCA does so only on large data.
  {
    in: "sklearn.metrics sklearn.pipeline sklearn.compose sklearn.base sklearn.naive_bayes sklearn.neighbors",
    names: "*",
    mayDrawFrom: undefined,
  },
  {
    in: "sklearn",
    names:
      `*Scaler *Encoder *Binarizer *Vectorizer Normalizer PolynomialFeatures TfidfTransformer FunctionTransformer
      SimpleImputer LinearRegression *DiscriminantAnalysis GridSearchCV cross_val* load_* fetch_*
      export_* plot_* *Display.*`,
    mayDrawFrom: undefined,
  },
  {
    in: "sklearn",
    names: "LogisticRegression* Ridge* Lasso* ElasticNet* SVC SVR NuSV*",
    mayDrawFrom: undefined,
    drawsWith: ["solver", "selection", "probability"],
  },
  { in: "sklearn imblearn", names: "*", mayDrawFrom: "numpy.random" },
  { on: "sklearn scipy", names: "sample sample_y resample", mayDrawFrom: "numpy.random" },
  {
    in: "scipy",
    names:
      `kmeans* differential_evolution basinhopping dual_annealing bootstrap permutation_test monte_carlo_test
      goodness_of_fit fit random* rand svds eigs*`,
    mayDrawFrom: "numpy.random",
  },
  { in: "seaborn", names: "stripplot catplot", mayDrawFrom: "numpy.random" },
];
