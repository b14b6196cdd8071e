// `Pipfile` and `Pipfile.lock`, which neither uv nor pip reads.
import { type Fields, fieldsOf, listOf, stringsOf, textOf } from "../../../support/json_values.ts";
import { type Declared, together } from "../requirements.ts";
import { sameMinor } from "./conda.ts";
import { addressOf, directUrl, lineOf, tiedTo } from "./places.ts";

export function fromPipfile(file: Fields, folder: string): Declared {
  return declaredBy(
    file.source,
    file.requires,
    fieldsOf(file.packages),
    fieldsOf(file["dev-packages"]),
    folder,
  );
}

export function fromPipfileLock(lock: Fields, folder: string): Declared {
  const { sources, requires } = fieldsOf(lock._meta);
  return declaredBy(sources, requires, {}, { ...fieldsOf(lock.develop), ...fieldsOf(lock.default) }, folder);
}

/** Pipenv takes a package from the first source, unless the package names another. */
function declaredBy(
  sources: unknown,
  requires: unknown,
  needed: Fields,
  optional: Fields,
  folder: string,
): Declared {
  const indexes = listOf(sources).map(fieldsOf);
  const parts = Object.entries({ ...optional, ...needed }).flatMap(([name, value]) => {
    const fields = typeof value === "string" ? { version: value } : fieldsOf(value);
    const url = directUrl(fields, folder);
    const version = url ? ` @ ${url}` : textOf(fields.version).replace(/^\*$/, "").replace(/^(?=\d)/, "==");
    const line = lineOf(name, stringsOf(fields.extras), version, [textOf(fields.markers)]);
    return [
      Object.hasOwn(needed, name) ? { requirements: [line] } : { constraints: [line] },
      fields.index === indexes[0]?.name ? {} : tiedTo(name, fields.index, indexes, folder),
    ];
  });
  const { python_version, python_full_version } = fieldsOf(requires);
  return together([...parts, {
    indexes: indexes.slice(0, 1).map((index) => `--index-url ${addressOf(index, folder)}`),
    pythons: sameMinor(textOf(python_version ?? python_full_version)),
  }]);
}
