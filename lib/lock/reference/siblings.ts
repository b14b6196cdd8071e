import { dirname } from "node:path";
import { keyOf } from "../../running/record/blobs.ts";
import type { Output } from "../../running/record/recording.ts";
import { realPath, typedPath } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import { aliasesOf } from "./aliases.ts";
import { notebookOf, referencesOfProject } from "./find_reference.ts";
import { type Reference, tryOpenReference } from "./reference.ts";

/** The project's other references of the same notebook and parameters, such as the copy in its package. */
export function siblingsOf({ folder, notebook, conditions }: Reference): Reference[] {
  return referencesOfProject(dirname(notebook.path))
    .filter((other) => realPath(other) !== folder && notebookOf(other) === notebook.path)
    .flatMap((other) => tryOpenReference(other) ?? [])
    .filter((other) => JSON.stringify(other.conditions) === JSON.stringify(conditions))
    .filter((other) => !other.notebook.parts === !notebook.parts);
}

/** The output of `sibling` that locks the same thing as `output` of `reference`. */
export function counterpartOf(output: Output, reference: Reference, sibling: Reference): Output | undefined {
  const inNotebook = ({ aliases }: Reference, { name }: Output) =>
    aliasesOf(aliases, "notebook").get(name) ?? name;
  return sibling.recording.outputs.find((other) =>
    other.role === output.role && inNotebook(sibling, other) === inNotebook(reference, output)
  );
}

export function holdTheSame(one: Output, other: Output): boolean {
  return (one.data && keyOf(one.data)) === (other.data && keyOf(other.data));
}

/** A note for each sibling that locks another value than `reference`. */
export function partedNotes(reference: Reference, siblings = siblingsOf(reference)): string[] {
  return siblings.flatMap((sibling) => {
    const parted = reference.recording.outputs.filter((output) => {
      const other = counterpartOf(output, reference, sibling);
      // A lean reference holds only some printed lines, and what is unstable never agrees.
      const isComparable = other && !other.hashed && !output.hashed && !other.unstable && !output.unstable &&
        (output.role !== "printed" || (!sibling.lean && !reference.lean));
      return isComparable && !holdTheSame(output, other);
    });
    return !parted.length
      ? []
      : `${typedPath(sibling.folder)} locks this notebook too, with other values of ${
        listed(parted.map(({ name }) => name), 5)
      }. \`nbproof check --update\` on the notebook brings both up to date.`;
  });
}
