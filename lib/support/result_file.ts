import { UserError } from "./errors.ts";
import { textIfThere } from "./file_system.ts";
import { statOf, typedPath } from "./paths.ts";

/** Throws unless `path` is free or holds an earlier result, which has `mark`. A slip such as `--junit *.ipynb` loses nothing. */
export function checkResultFile(flag: string, path: string, mark: RegExp): void {
  const found = statOf(path);
  if (!found || (!found.isDirectory && (!found.size || mark.test(textIfThere(path) ?? "")))) return;
  throw new UserError(
    `${flag} would overwrite ${typedPath(path)}, which is not an earlier result.`,
    "Name another file.",
  );
}
