// conda's channels. The name of a package on a private one may be a stranger's on pip's index.
import { basename, join } from "node:path";
import { entriesOf, textIfThere } from "../../support/file_system.ts";
import { exists } from "../../support/paths.ts";
import { words } from "../../support/text.ts";

/** Anaconda's own channels, by name or in a mirror. */
const DEFAULTS = /^(defaults|nodefaults|main|free|r|msys2)$|\bpkgs\/(main|free|r|msys2|pro)$/;
/** The channels of well-known open projects. */
const PUBLIC = words(`conda-forge anaconda bioconda pytorch pytorch-nightly nvidia rapidsai intel pyviz plotly
  bokeh fastai fastchan huggingface esri astropy pyg dglteam omnia rdkit numba ioos h2oai districtdatalabs`);

/** `channel` is a name or an address. */
export function isPublicChannel(channel: string): boolean {
  const bare = channel.replace(/\/label\/.*|\/+$/, "");
  return DEFAULTS.test(bare) || PUBLIC.has(bare.split("/").at(-1) ?? "");
}

export function withoutChannelToken(address: string): string {
  return address.replace(/\/t\/[\w-]+(?=\/)/, "");
}

export function isCondaArchive(url: string): boolean {
  return /\/(noarch|(linux|osx|win)-\w+)\/[^/]+\.(conda|tar\.bz2)$/.test(url);
}

/** The archive from which conda installed a distribution, if that is on a private channel. `folder` holds its metadata. */
export function privateArchiveOf(folder: string, version: string): string | undefined {
  // The environment's root lies above `Lib/site-packages`, or above `lib/python3.x/site-packages`.
  const records = ["../../..", "../../../.."].map((up) => join(folder, up, "conda-meta")).find(exists);
  if (!records) return undefined;
  const files = entriesOf(records).map(({ name }) => name);
  const read = (file: string) => textIfThere(join(records, file)) ?? "";
  // A record is large, and conda's name or version may not be the distribution's, so either selects it.
  const name = basename(folder).split("-")[0].toLowerCase();
  const mayOwn = (file: string) => file.includes(`-${version}-`) || file.replaceAll("-", "_").includes(name);
  const record = files.filter(mayOwn).map(read).find((text) => text.includes(`/${basename(folder)}`));
  const archive = archiveIn(record);
  if (!archive || isPublicChannel(channelOf(archive))) return undefined;
  // A channel that also gave Python is a mirror under a name of its own.
  const python = files.filter((file) => /^python-\d/.test(file)).map(read).map(archiveIn)[0];
  return python && channelOf(python) === channelOf(archive) ? undefined : withoutChannelToken(archive);
}

function archiveIn(record = ""): string | undefined {
  return /"url": *"([^"]+)"/.exec(record)?.[1];
}

/** An archive lies in its channel's folder for one system. */
export function channelOf(archive: string): string {
  return archive.split("/").slice(0, -2).join("/");
}
