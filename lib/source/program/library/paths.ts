import type { Row } from "./fact.ts";

const TAKE_PATH_OBJECTS =
  "builtins.open io os pathlib gzip bz2 lzma sqlite3 numpy pandas polars joblib matplotlib PIL xarray";

/** What calls do with the paths that they are given. */
export const PATHS: Row[] = [
  { in: `${TAKE_PATH_OBJECTS} zipfile tarfile`, on: TAKE_PATH_OBJECTS, names: "*", takesPathObjects: true },
  {
    on: "*",
    names:
      `to_csv to_excel to_parquet to_json to_pickle to_feather savefig read_text read_bytes write_text write_bytes
      mkdir`,
    takesPathObjects: true,
  },
  { in: "os shutil", names: "remove unlink rmdir rmtree", altersPaths: 1 },
  { in: "os shutil", names: "rename replace copy* move", altersPaths: 2 },

  { in: "*", on: "*", names: "glob iglob rglob iterdir", lists: "paths" },
  { in: "os", on: "*", names: "scandir walk", lists: "entries" },
  { in: "builtins", names: "sorted list tuple reversed", passesItems: true },
  { in: "tqdm", names: "*", passesItems: true },
  {
    in: "builtins os pathlib",
    names: "str fspath Path path.join abspath realpath normpath",
    extendsPath: true,
  },
  { on: "io tempfile sys urllib.request requests", names: "*", isNoPath: true },

  { in: "os", names: "getcwd chdir listdir scandir abspath realpath relpath", usesFolder: true },
  { in: "*", on: "*", names: "cwd resolve absolute", usesFolder: true },
  { in: "builtins importlib", names: "get_ipython import_module", usesFolder: true },
  { in: "dotenv", names: "*", usesFolder: true },
];
