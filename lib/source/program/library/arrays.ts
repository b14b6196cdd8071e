import type { Row } from "./fact.ts";

const NUMPY = "numpy pylab";

/** numpy and the libraries that compute with its arrays. `computations.ts` names the calls that do no more than this. */
export const ARRAYS: Row[] = [
  { in: "numpy", names: "set_printoptions", role: "sets print options" },
  { in: "numpy scipy sympy", names: "seterr* set_* register_*", role: "sets up" },
  { in: "numpy scipy", names: "seterr errstate", handlesWarnings: true },
  { in: "sympy", names: "init_printing var init_session", role: "sets up" },
  { in: "numpy.testing", names: "assert_*", role: "checks" },

  { in: NUMPY, names: "fill_diagonal put put_along_axis putmask place copyto at", mutates: 0 },
  // The argument after a function's operands is its `out`.
  {
    in: NUMPY,
    names:
      `abs absolute fabs negative sign sqrt cbrt square reciprocal exp exp2 expm1 log log2 log10 log1p sin cos tan
      arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh deg2rad rad2deg degrees radians floor ceil rint trunc conj logical_not invert isnan isinf isfinite`,
    mutates: 1,
  },
  {
    in: NUMPY,
    names:
      `add subtract multiply divide true_divide floor_divide power mod remainder maximum minimum fmax fmin hypot
      arctan2 logaddexp equal not_equal greater greater_equal less less_equal logical_and logical_or logical_xor dot matmul round around`,
    mutates: 2,
  },
  { in: NUMPY, names: "nan_to_num", inPlaceFrom: 1 },
  {
    in: NUMPY,
    names:
      `all any *min *max ptp *median *sum *prod *mean *std *var trace choose concatenate stack outer matrix dtype ma.array ma.dot
      *fft *fft2`,
    inPlaceFrom: 2,
  },
  { in: NUMPY, names: "*percentile *quantile take compress", inPlaceFrom: 3 },
  { on: "numpy scipy", names: "all any *min *max ptp astype", inPlaceFrom: 1 },
  { on: "numpy scipy", names: "sum prod mean std var take trace", inPlaceFrom: 2 },
  { on: "scipy", names: "toarray todense", inPlaceFrom: 1 },
  { on: "scipy", names: "toc* tolil", inPlaceFrom: 0 },
  { on: "numpy.random", names: "random standard_*", inPlaceFrom: 2 },
  { in: "scipy.linalg", names: "inv det eigvals svd qr cholesky", inPlaceFrom: 1 },
  { in: "scipy.special", names: "expit logit erf* gamma*", inPlaceFrom: 1 },
  { in: "scipy.linalg", names: "solve lstsq eig eigh eigvalsh", inPlaceFrom: 2 },
  { in: "scipy", names: "interp1d *KDTree *_matrix *_array", inPlaceFrom: 3 },
  { in: NUMPY, names: "clip cumsum cumprod", mutates: 3 },
  {
    in: "numpy",
    names: "array* asarray zeros* ones* empty* full* eye arange linspace load* random.*",
    givesMutable: true,
  },
  { in: "pandas", names: "DataFrame Series read_*", givesMutable: true },
  { on: "numpy.random", names: "*", givesMutable: true },
  { on: "*", names: "copy astype reshape", givesMutable: true },
  { on: "numpy", names: "round dot", mutates: 1 },
  { on: "numpy", names: "clip cumsum cumprod", mutates: 2 },
  { on: "numpy", names: "__call__", mutates: undefined },
  { on: "numpy", names: "partition itemset setfield setflags byteswap __*__", mutates: "self" },

  { on: "numpy", names: "reshape ravel view transpose T", returns: "view" },
  { on: "numpy", names: "squeeze swapaxes diagonal getfield filled conj item", returns: "view or copy" },
  {
    in: NUMPY,
    names:
      `as*array* asmatrix as_strided sliding_window_view atleast_* reshape ravel transpose permute_dims squeeze
      expand_dims swapaxes moveaxis rollaxis flip* rot90 diag diagonal real* imag broadcast* *split unstack trim_zeros
      require frombuffer ndarray matrix einsum masked_* MaskedArray ma.array filled getdata float32 float64 int32 int64 uint8`,
    returns: "view or copy",
  },
  { in: NUMPY, names: "nditer ndenumerate", returns: "view or copy", advances: true },
  { in: NUMPY, names: "vectorize frompyfunc", returns: "holder" },
  { in: NUMPY, names: "memmap open_memmap ndarray.*", role: "unknown" },
  { on: "numpy", names: "tolist", role: "looks", gives: "builtins", converts: true },
  { on: "numpy", names: "copy shape dtype", isGlance: true },
  { in: "numpy", names: "array2string array_str array_repr", formats: true },
  { in: "numpy", names: "isnan isfinite isin isclose logical_*", givesMask: true },
  { in: "numpy", names: "apply_along_axis", callback: 0 },
  { on: "numpy", names: "astype round", role: "looks" },
  { on: "numpy scipy", names: "*", isData: true },

  { in: "scipy.io", names: "loadmat savemat wavfile.*", role: "computes" },
  {
    in: "scipy.optimize",
    names: "minimize* curve_fit fsolve brent* bisect newton root* least_squares fmin*",
    isEager: true,
  },
  { in: "scipy.integrate", names: "*quad odeint solve_ivp", isEager: true },
  { in: "numpy", names: "apply_along_axis array fromiter fromfunction", isEager: true },
  { in: "scipy.sparse", names: "*_matrix *_array", returns: "view or copy" },
  { in: "scipy.interpolate scipy.spatial", names: "*", returns: "holder" },
  { in: "scipy.integrate", names: "ode complex_ode", advances: true, returns: "holder" },
  { in: "scipy.stats.qmc", names: "*", advances: true },
  {
    on: "scipy",
    names: "set* eliminate_zeros sum_duplicates sort_indices prune add_points",
    mutates: "self",
  },
  { on: "scipy", names: "toc* tolil todok tobsr todia asformat transpose reshape", returns: "view or copy" },
  { on: "sympy", names: "*_op *_swap *_del simplify", mutates: "self" },
  { in: "sympy", on: "sympy", names: "*", role: "computes" },
];
