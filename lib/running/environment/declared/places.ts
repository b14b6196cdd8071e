// How uv, Poetry and Pipenv say where a package comes from.
import { type Fields, textOf } from "../../../support/json_values.ts";
import { canonicalName } from "../packages.ts";
import type { Declared } from "../requirements.ts";
import { located } from "./pip.ts";

/** An index's address, with the login that uv or Poetry would take for its name from the environment. */
export function addressOf({ name, url }: Fields, folder: string): string {
  const key = textOf(name).toUpperCase().replace(/\W/g, "_");
  const [user, password] = ["USERNAME", "PASSWORD"].map((part) =>
    encodeURIComponent(
      Deno.env.get(`UV_INDEX_${key}_${part}`) ?? Deno.env.get(`POETRY_HTTP_BASIC_${key}_${part}`) ?? "",
    )
  );
  const address = located(textOf(url), folder);
  return user || password
    ? address.replace(/^https?:\/\/(?![^/]*@)/, (start) => `${start}${user}:${password}@`)
    : address;
}

/** The URL of a repository, archive or folder. What comes from one must never be looked up on an index by its name. */
export function directUrl(source: Fields, folder: string): string | undefined {
  const { git, rev, ref, tag, branch, url, file, path, subdirectory } = source;
  const repository = textOf(git).replace(/^git\+/, "").replace(/^([\w.-]+@[\w.-]+):/, "ssh://$1/");
  const place = git
    ? `git+${[repository, rev ?? ref ?? tag ?? branch].filter(Boolean).join("@")}`
    : (url ?? file ?? path)
    ? located(textOf(url ?? file ?? path), folder)
    : undefined;
  return place && subdirectory ? `${place}#subdirectory=${subdirectory}` : place;
}

/** Ties `name` to the index that is called `called`. */
export function tiedTo(name: string, called: unknown, indexes: Fields[], folder: string): Partial<Declared> {
  if (!called || textOf(called).toLowerCase() === "pypi") return {};
  const index = indexes.find((one) => textOf(one.name).toLowerCase() === textOf(called).toLowerCase());
  if (!index) throw new Error(`${name} is to come from the index \`${called}\`, which it does not define`);
  const option = index.format === "flat" ? "--find-links" : "--index-url";
  return { sources: { [canonicalName(name)]: `${option} ${addressOf(index, folder)}` } };
}

/** A requirement's line. `version` is a specifier or ` @ URL`. */
export function lineOf(name: string, extras: string[], version: string, markers: string[]): string {
  const marker = markers.filter(Boolean).map((one) => `(${one})`).join(" and ");
  return name + (extras.length ? `[${extras}]` : "") + version + (marker && ` ; ${marker}`);
}
