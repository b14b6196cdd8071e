import type { Row } from "./fact.ts";

const READS = { access: "read", path: 0 } as const;
const WRITES = { access: "write", path: 0 } as const;
const UPDATES = { access: "update", path: 0 } as const;

/** The keywords under which libraries take a path. */
export const PATH_KEYWORDS = [
  "path",
  "file",
  "fname",
  "filename",
  "filepath",
  "file_name",
  "filepath_or_buffer",
  "path_or_buf",
  "excel_writer",
  "io",
  "fp",
  "source",
  "database",
];

/** Calls that read, write or list files. */
export const FILES: Row[] = [
  // Opening.
  {
    in: "builtins io codecs gzip bz2 lzma",
    names: "open",
    role: "computes",
    file: { ...READS, mode: 1 },
    advances: true,
  },
  {
    in: "tarfile zipfile h5py netCDF4",
    names: "open ZipFile File Dataset",
    file: { ...READS, mode: 1 },
    advances: true,
  },
  {
    on: "pathlib ?",
    names: "open",
    file: { access: "read", path: "self", mode: 0 },
    advances: true,
    gives: "builtins",
  },
  { in: "PIL", names: "open", file: READS },
  { in: "sqlite3 duckdb sqlalchemy", names: "connect create_engine", file: UPDATES, advances: true },
  { in: "pandas shelve", names: "HDFStore open", file: UPDATES, advances: true },
  { in: "pandas matplotlib", names: "ExcelWriter PdfPages", file: WRITES, advances: true },

  // Reading.
  {
    on: "pathlib ?",
    names: "read_text read_bytes",
    file: { access: "read", path: "self" },
    gives: "builtins",
  },
  {
    in: "pandas polars geopandas",
    names: "read_sql* read_database* read_gbq",
    file: undefined,
    loadsData: true,
  },
  {
    in: "pandas polars geopandas pyarrow dask anndata scanpy",
    names: "read_* scan_* ExcelFile",
    file: READS,
  },
  { in: "numpy joblib torch json pickle yaml tomllib", names: "load safe_load fromfile", file: READS },
  {
    in: "*",
    names:
      `read_csv read_excel read_parquet read_json read_table loadtxt genfromtxt loadmat imread open_dataset
      open_dataarray open_mfdataset load_workbook load_model load_npz wavfile.read`,
    file: READS,
  },
  { on: "pyspark ?", names: "read.csv read.parquet read.json read.orc", file: READS },
  { on: "*", names: "load_weights load_model", file: READS },
  { in: "sklearn.datasets", names: "load_* fetch_*", loadsData: true },
  {
    in: "seaborn datasets statsmodels",
    names: "load_dataset get_rdataset load load_pandas",
    loadsData: true,
  },

  // Writing.
  { on: "pathlib ?", names: "write_text write_bytes", file: { access: "write", path: "self" } },
  { on: "*", names: "to_hdf", file: UPDATES },
  {
    on: "*",
    names:
      `to_csv to_excel to_parquet to_json to_pickle to_feather to_netcdf to_zarr to_file to_stata to_orc to_html
      to_latex to_markdown to_xml tofile write_csv write_parquet write_json write_ndjson write_ipc write_excel
      write_html write_image sink_* save save_model save_weights savefig`,
    file: WRITES,
  },
  { on: "pyspark ?", names: "parquet csv json orc", file: WRITES },
  {
    in: "joblib torch json pickle yaml pandas pyarrow",
    names: "dump save to_pickle write_table",
    file: { access: "write", path: 1 },
  },
  {
    in: "*",
    names: "save savez savez_compressed savetxt savemat savefig save_npz imsave imwrite wavfile.write",
    file: WRITES,
  },

  // Folders.
  {
    in: "glob os",
    names: "glob iglob listdir scandir walk exists isfile isdir getsize stat",
    role: "computes",
    file: { access: "list", path: 0 },
  },
  {
    on: "pathlib",
    names: "glob rglob iterdir walk exists is_file is_dir stat",
    file: { access: "list", path: "self" },
  },
  { in: "os", names: "makedirs mkdir", role: "alters disk", file: { access: "make folder", path: 0 } },
  { on: "pathlib ?", names: "mkdir", role: "alters disk", file: { access: "make folder", path: "self" } },
  {
    in: "os",
    names: "remove* rename* replace rmdir unlink link symlink chmod system popen",
    role: "alters disk",
  },
  { in: "shutil subprocess urllib.request", names: "*", role: "alters disk" },
  { on: "pathlib", names: "rename replace symlink_to hardlink_to chmod copy* move*", role: "alters disk" },
  { on: "*", names: "unlink rmdir touch extractall", role: "alters disk" },
];
