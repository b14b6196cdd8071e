import type { Row } from "./fact.ts";
import { FRAME_LIBRARIES } from "./frames.ts";

/** An item of an array or a frame may be a string, and a column has these under `.str`. */
const TEXT_METHODS =
  `capitalize casefold center count decode encode endswith find format index isalnum isalpha isdecimal isdigit islower
  isnumeric isspace istitle isupper join ljust lower lstrip removeprefix removesuffix replace rfind rjust rsplit rstrip
  split splitlines startswith strip title translate upper zfill`;

const DISTRIBUTION_METHODS =
  `pdf logpdf pmf logpmf cdf logcdf sf logsf ppf isf rvs fit interval moment stats entropy
  expect mean median std var`;

/**
 * The calls of the libraries for arrays and frames that do nothing but what their other rows say. Some calls of these
 * libraries work in place, so one that is not named here is of unknown effect.
 */
export const KNOWN_COMPUTATIONS: Row[] = [
  {
    in: "numpy",
    names:
      `array asarray asanyarray ascontiguousarray asmatrix atleast_* matrix copy zeros* ones* empty* full* eye identity
      arange linspace logspace geomspace meshgrid indices fromiter fromfunction frombuffer dtype finfo iinfo bool bool_
      int_ int8 int16 int32 int64 uint8 float32 float64 datetime64 timedelta64 errstate array2string array_str array_repr
      load loadtxt genfromtxt fromfile save savetxt savez savez_compressed

      reshape ravel transpose squeeze expand_dims swapaxes moveaxis rollaxis flip fliplr flipud rot90 roll broadcast_to
      broadcast_arrays sliding_window_view concatenate stack hstack vstack dstack column_stack row_stack block split
      array_split hsplit vsplit dsplit tile repeat pad append insert delete resize diag diagonal tri tril triu *_indices
      *_indices_from ix_ unravel_index shape size ndim take take_along_axis choose compress select where nonzero argwhere
      flatnonzero nditer ndenumerate ndindex vectorize frompyfunc apply_along_axis piecewise
      fill_diagonal put put_along_axis putmask place copyto at

      abs absolute fabs negative sign sqrt cbrt square reciprocal exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin
      arccos arctan sinh cosh tanh arcsinh arccosh arctanh deg2rad rad2deg degrees radians floor ceil rint trunc conj
      real imag angle sinc invert isnan isinf isfinite add subtract multiply divide true_divide floor_divide power mod
      remainder maximum minimum fmax fmin hypot arctan2 logaddexp equal not_equal greater greater_equal less less_equal
      logical_* round around clip nan_to_num

      sum prod mean average median std var min max amin amax ptp percentile quantile nansum nanprod nanmean nanmedian
      nanstd nanvar nanmin nanmax nanpercentile nanquantile argmin argmax nanargmin nanargmax all any count_nonzero cumsum
      cumprod diff gradient trapz trapezoid interp convolve correlate corrcoef cov histogram* bincount digitize sort argsort
      lexsort partition argpartition searchsorted unique isin in1d intersect1d union1d setdiff1d isclose allclose
      array_equal isscalar issubdtype dot vdot inner outer matmul tensordot einsum kron cross trace polyfit polyval poly1d
      vander roots fft ifft rfft irfft fft2 ifft2 fftfreq rfftfreq fftshift ifftshift`,
  },
  {
    in: "numpy.linalg scipy.linalg",
    names: `norm inv pinv det slogdet solve lstsq eig eigh eigvals eigvalsh svd qr cholesky cond matrix_rank
      matrix_power multi_dot expm toeplitz block_diag`,
  },
  {
    in: "numpy.random",
    names:
      `default_rng RandomState Generator SeedSequence PCG64* MT19937 Philox SFC64 get_state rand randn randint random
      random_sample sample choice permutation shuffle uniform normal standard_* multivariate_normal lognormal binomial
      multinomial poisson exponential gamma beta chisquare dirichlet geometric laplace logistic pareto triangular weibull`,
  },
  {
    on: "numpy.random",
    names:
      `spawn integers rand randn randint random random_sample choice permutation shuffle uniform normal standard_*
      multivariate_normal lognormal binomial multinomial poisson exponential gamma beta chisquare dirichlet geometric
      laplace logistic pareto triangular weibull`,
  },
  {
    on: "numpy scipy",
    names:
      `__call__ all any argmax argmin argsort astype clip conj copy cumprod cumsum diagonal dot flatten item max mean min
      nonzero prod ptp ravel repeat reshape round searchsorted squeeze std sum swapaxes take tobytes tofile trace transpose
      var view filled toarray todense tocsr tocsc tocoo tolil multiply sort fill put resize partition ${TEXT_METHODS}`,
  },

  {
    in: "scipy.stats",
    names:
      `norm lognorm truncnorm skewnorm multivariate_normal t chi2 f uniform loguniform randint expon gamma beta binom
      bernoulli poisson gaussian_kde describe mode sem skew kurtosis iqr gmean hmean trim_mean zscore rankdata
      percentileofscore scoreatpercentile boxcox yeojohnson pearsonr spearmanr kendalltau linregress ttest_* f_oneway
      chisquare chi2_contingency fisher_exact binomtest mannwhitneyu wilcoxon ranksums kruskal ks_2samp kstest shapiro
      normaltest anderson jarque_bera levene bartlett bootstrap permutation_test ${DISTRIBUTION_METHODS}`,
  },
  { on: "scipy.stats", names: `${DISTRIBUTION_METHODS} evaluate resample` },
  {
    in: "scipy.special",
    names: "expit logit erf erfc erfinv gamma gammaln softmax logsumexp comb factorial",
  },
  {
    in: "scipy.optimize scipy.integrate",
    names:
      `minimize minimize_scalar curve_fit fsolve brentq bisect newton root root_scalar least_squares leastsq fmin linprog
      quad dblquad odeint solve_ivp trapezoid trapz simpson simps cumulative_trapezoid`,
  },
  {
    in: "scipy.interpolate scipy.spatial scipy.cluster scipy.signal",
    names:
      `interp1d griddata CubicSpline *UnivariateSpline *Interpolator KDTree cKDTree ConvexHull Delaunay cdist pdist
      squareform euclidean cosine linkage ward fcluster convolve correlate find_peaks savgol_filter filtfilt welch periodogram`,
  },
  { on: "scipy.spatial", names: "query query_*" },
  { in: "scipy.sparse", names: "*_matrix *_array hstack vstack diags eye identity issparse" },

  {
    in: FRAME_LIBRARIES,
    names:
      `*Frame *Series *Index Categorical *Dtype Timestamp Timedelta Period Interval DateOffset offsets.* Grouper NamedAgg
      DataArray Dataset array read_* scan_* open_dataset open_dataarray open_mfdataset ExcelFile ExcelWriter HDFStore
      to_pickle from_* json_normalize concat merge merge_asof merge_ordered melt wide_to_long pivot pivot_table crosstab cut
      qcut get_dummies factorize unique value_counts isna isnull notna notnull to_datetime to_numeric to_timedelta *_range
      now today get_option is_*_dtype eval col lit when len all sum mean min max points_from_xy sjoin align *_like`,
  },
  {
    on: FRAME_LIBRARIES,
    names:
      `abs add sub subtract mul multiply div divide truediv floordiv mod pow radd rsub rmul rdiv dot eq ne lt le gt ge equals
      between isin clip where mask all any sum prod product mean median mode std var sem skew kurt kurtosis min max quantile
      count size corr corrwith cov autocorr idxmax idxmin argmax argmin argsort nlargest nsmallest rank cummax cummin cumprod
      cumsum cumcount ngroup diff pct_change shift

      agg aggregate apply applymap map transform pipe assign eval query filter groupby get_group resample rolling expanding
      ewm first last nth pivot pivot_table melt stack unstack explode merge join align combine_first compare

      copy convert_dtypes infer_objects select_dtypes drop drop_duplicates droplevel dropna fillna ffill bfill interpolate
      rename rename_axis add_prefix add_suffix reindex reindex_like reset_index set_index set_axis sort_index sort_values
      swaplevel reorder_levels get xs take truncate squeeze ravel reshape flatten repeat item itertuples iteritems factorize
      searchsorted first_valid_index last_valid_index get_loc get_indexer get_level_values union intersection *difference
      insert pop update append extend sort remove

      asfreq asof at_time between_time tz_convert tz_localize normalize floor ceil strftime isoformat isocalendar day_name
      month_name weekday date total_seconds timestamp to_period to_timestamp to_pydatetime
      cat contains extract extractall findall fullmatch match len pad slice get_dummies *_categories ${TEXT_METHODS}

      to_numpy to_series to_dict to_dicts to_records to_pandas to_csv to_excel to_parquet to_json to_pickle to_feather to_hdf
      to_stata to_orc to_xml to_html to_latex to_markdown to_sql to_netcdf to_zarr to_file write_* sink_* parse close
      background_gradient highlight_* set_caption

      select with_columns group_by alias cast over then otherwise when is_in is_null is_not_null fill_null drop_nulls n_unique
      lazy collect iter_* sel isel assign_coords drop_vars to_array compute to_crs`,
  },
].map((row) => ({ ...row, role: "computes" }));
