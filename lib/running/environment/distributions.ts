import { words } from "../../support/text.ts";

/** The data stack's modules whose distribution has another name. */
const RENAMED = new Map(
  [...words(`sklearn=scikit-learn skimage=scikit-image imblearn=imbalanced-learn skopt=scikit-optimize
    cv2=opencv-python-headless PIL=pillow yaml=pyyaml bs4=beautifulsoup4 dateutil=python-dateutil
    dotenv=python-dotenv mpl_toolkits=matplotlib pylab=matplotlib Bio=biopython umap=umap-learn attr=attrs
    docx=python-docx pptx=python-pptx psycopg2=psycopg2-binary pkg_resources=setuptools sql=ipython-sql
    fitz=pymupdf faiss=faiss-cpu pywt=pywavelets community=python-louvain osgeo=gdal jwt=pyjwt
    netCDF4=netcdf4 pandas_profiling=pandas-profiling pandas_datareader=pandas-datareader scikitplot=scikit-plot
    category_encoders=category-encoders chart_studio=chart-studio matplotlib_venn=matplotlib-venn`)]
    .map((pair) => pair.split("=") as [string, string]),
);

const SAME_NAME = words(`numpy pandas scipy matplotlib seaborn plotly altair bokeh statsmodels sympy networkx
  polars pyarrow xarray dask numba torch tensorflow keras xgboost lightgbm catboost joblib tqdm requests nltk
  spacy geopandas shapely folium h5py openpyxl xlrd jinja2 sqlalchemy duckdb IPython ipywidgets pytest lxml html5lib
  tabulate nbformat tables xlwt xlsxwriter graphviz pydot pydotplus wordcloud squarify missingno mlxtend cufflinks
  yellowbrick plotnine shap eli5 textblob gensim patsy six pytz`);

/** Many distributions share each of these names, so the name tells none of them. */
const NAMESPACES = words(
  "google azure zope backports jaraco ruamel sphinxcontrib opentelemetry databricks oslo",
);

export function isNamespace(module: string): boolean {
  return NAMESPACES.has(module);
}

export function knownDistribution(module: string): string | undefined {
  return RENAMED.get(module) ?? (SAME_NAME.has(module) ? module.toLowerCase() : undefined);
}

export function distributionOf(module: string): string {
  return knownDistribution(module) ?? module;
}
