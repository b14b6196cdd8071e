// What another environment for a locked notebook must hold, and where that comes from.
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { indexesIn } from "../../lock/project/environments.ts";
import { tryLockedNotebook } from "../../lock/reference/locked_notebook.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { combinedIndexes, type Indexes, urlOf, withLogins } from "../../running/environment/indexes.ts";
import type { Needs } from "../../running/environment/install.ts";
import { canonicalName } from "../../running/environment/packages.ts";
import { nameOf } from "../../running/environment/requirements.ts";
import type { Environment } from "../../running/record/recording.ts";
import { entriesOf } from "../../support/file_system.ts";
import type { Versions } from "./bisect.ts";

export function versionsOf({ python, packages }: Environment): Versions {
  return { python: python.split(".", 2).join("."), ...packages.direct, ...packages.indirect };
}

/** A local version such as `+cpu` is matched by the bare one. */
export function publicVersion(version: string): string {
  return version.split("+")[0];
}

export class NeedsOfLock {
  readonly versions: Versions;
  readonly #places: Indexes;

  /** `python` is the user's own. */
  constructor(private readonly reference: Reference, python: string) {
    this.versions = versionsOf(reference.recording.environment);
    const { notebook, capture } = reference;
    const current = indexesIn(dirname(notebook.path), python, tryLockedNotebook(reference));
    const locked = withLogins(capture.indexes ?? capture.recipe ?? { indexes: [] }, current);
    const { indexes, sources } = combinedIndexes([locked, current]);
    const tied = Object.entries({ ...this.#inFolders(indexes), ...sources }).filter(([name]) =>
      name in this.versions
    );
    this.#places = { indexes, sources: Object.fromEntries(tied) };
  }

  /** `versionOf` gives the specifier of each locked library, direct or not. The lines of `instead` replace theirs. */
  with(
    versionOf: (locked: string, name: string, isDirect: boolean) => string,
    instead: string[] = [],
  ): Needs {
    const { direct, indirect, origins = {} } = this.reference.recording.environment.packages;
    const lines = (versions: Versions, isDirect: boolean) =>
      Object.entries(versions).filter(([name]) => !instead.map(nameOf).includes(name)).map((
        [name, version],
      ) =>
        origins[name]
          ? `${name} @ ${origins[name]}`
          : name + versionOf(publicVersion(version), name, isDirect)
      );
    return {
      ...this.#places,
      requirements: [...lines(direct, true), ...instead],
      constraints: lines(indirect, false),
    };
  }

  /** An installer takes the newest version of a folder of wheels and the index alike, so what came from one is tied to it. */
  #inFolders(indexes: string[]): Record<string, string> {
    const folders = indexes.filter((place) => place.startsWith("--find-links file:"));
    return Object.fromEntries(
      folders.flatMap((place) =>
        entriesOf(fileURLToPath(urlOf(place))).flatMap(({ name: file }) => {
          const [, name = "", version] = /^(.+?)-(\d[^-]*?)(-.*\.whl|\.tar\.gz|\.zip)$/.exec(file) ?? [];
          return version && this.versions[canonicalName(name)] === version
            ? [[canonicalName(name), place]]
            : [];
        })
      ),
    );
  }
}
