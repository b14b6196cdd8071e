import { Blobs } from "../../running/record/blobs.ts";
import { pathOf } from "../../running/record/names.ts";
import type { Blob } from "../../running/record/node.ts";
import { isSample } from "../../lock/reference/sample.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { append } from "../../support/collections.ts";
import { sha256IfFile } from "../../support/hash.ts";

/** A file that held these was stored with placeholders, so the stored one cannot stand in for it. */
const SCRUBBED = /<project>|<secret|~\//;

/** Which locked notebooks write the files that others read. */
export class Upstream {
  readonly #writers = new Map<string, { writer: Reference; blob: Blob }[]>();

  constructor(private readonly all: Reference[]) {
    for (const writer of all.filter((one) => !isSample(one))) {
      for (const { role, name, data } of writer.recording.outputs) {
        if (role !== "file" || !data || !("sha256" in data)) continue;
        append(this.#writers, pathOf(name, writer.conditions.cwd), { writer, blob: data });
      }
    }
  }

  /** The other notebooks that it needs, directly or not. */
  of(reference: Reference): string[] {
    const found = new Set([reference]);
    for (const reader of found) {
      for (const { name } of reader.recording.inputs) {
        for (const { writer } of this.#writersOf(name, reader)) found.add(writer);
      }
    }
    const paths = new Set([...found].map(({ notebook }) => notebook.path));
    return [...paths].filter((path) => path !== reference.notebook.path);
  }

  /** The notebooks that need this one. */
  blockedBy(notebook: string): string[] {
    const readers = this.all.filter((one) => this.of(one).includes(notebook));
    return [...new Set(readers.map((one) => one.notebook.path))];
  }

  /**
   * A notebook's true input is what the one before it is locked to write. Where the file on disk is missing or is
   * another, this gives a reference whose runs find the locked one in its place.
   */
  lentTo(reference: Reference): Reference {
    const { recording, conditions: { cwd } } = reference;
    const loans = recording.inputs.flatMap(({ name, sha256 }) => {
      const writers = this.#writersOf(name, reference);
      const here = writers.length ? sha256IfFile(pathOf(name, cwd)) : null;
      const chosen = writers.find(({ blob }) => blob.sha256 === sha256) ?? writers.at(0);
      if (!chosen?.writer.blobs.pathOf(chosen.blob) || chosen.blob.sha256 === here) return [];
      return here && SCRUBBED.test(chosen.writer.blobs.text(chosen.blob)) ? [] : [{ name, ...chosen }];
    });
    const overwritten = [
      ...recording.footprint.overwritten,
      ...loans.map(({ name, blob }) => ({ name, ...blob })),
    ];
    const blobs = new Blobs(
      [reference, ...loans.map(({ writer }) => writer)].flatMap(({ blobs }) => blobs.folders),
    );
    const inputs = recording.inputs.filter(({ name }) => !loans.some((loan) => loan.name === name));
    const footprint = { ...recording.footprint, overwritten };
    return { ...reference, blobs, recording: { ...recording, inputs, footprint } };
  }

  #writersOf(name: string, reader: Reference) {
    const writers = isSample(reader) ? [] : this.#writers.get(pathOf(name, reader.conditions.cwd)) ?? [];
    return writers.filter(({ writer }) => writer.notebook.path !== reader.notebook.path);
  }
}
