import { words } from "../../../support/text.ts";

/** Magics that run the Python after them, each with its short options that take a value. */
export const CODE_MAGICS: ReadonlyMap<string, string> = new Map([
  ["time", ""],
  ["timeit", "nrpv"],
  ["prun", "lsTD"],
  ["memit", "rti"],
  ["lprun", "fmDTu"],
  ["mprun", "fT"],
  ["capture", ""],
]);

/** Those of them whose code gets a scope of its own. */
export const SCOPED_MAGICS = words("timeit");

/** Line magics that are a shell command of the same name. */
export const SHELL_ALIASES = words(
  "cat cp ldir lf lk ll ls lx mkdir mv rm rmdir pip conda mamba micromamba uv",
);

/** Cell magics whose body goes to a shell or to another program. */
export const SCRIPT_MAGICS = words("! bash sh script system sx cmd perl ruby python python2 python3 pypy");

/** The line magics that come with IPython, which also work without their `%`. */
export const BUILTIN_MAGICS = new Set([
  ...SHELL_ALIASES,
  ...words(
    `alias alias_magic autoawait autocall automagic autosave bookmark cd clear colors config connect_info
    debug dhist dirs doctest_mode edit env gui hist history killbgscripts less load load_ext loadpy logoff logon
    logstart logstate logstop lsmagic macro magic man matplotlib more notebook page pdb pdef pdoc pfile pinfo
    pinfo2 popd pprint precision prun psearch psource pushd pwd pycat pylab quickref recall rehashx reload_ext
    rerun reset reset_selective run save sc set_env store sx system tb time timeit unalias unload_ext who who_ls
    whos xdel xmode`,
  ),
]);

const BINDING_MAGICS = words("edit load loadpy macro pylab rerun run sc store");
const QUIET_MAGICS = words(`autoreload watermark tensorboard tensorflow_version dotenv html HTML javascript js
  latex markdown svg SVG writefile file`);

/** Whether a magic may bind names in a way of its own, as those of extensions do (`%%R -o x`, `%%cython`). */
export function mayBindNames(magic: string): boolean {
  return BINDING_MAGICS.has(magic) ||
    ![BUILTIN_MAGICS, QUIET_MAGICS, SCRIPT_MAGICS, CODE_MAGICS].some((known) => known.has(magic));
}

/** How much of a code magic's argument is options. */
export function optionsLength(magic: string, argument: string): number {
  const valued = CODE_MAGICS.get(magic);
  const option = valued ? `-[a-zA-Z]*?[${valued}]\\s*\\S+|-[a-zA-Z]+(?!\\S)|--\\S*` : "--\\S+";
  return argument.length - argument.replace(new RegExp(`^\\s*(?:(?:${option})\\s*)*`), "").length;
}

/** The line magics that a cell defines. An extension's is taken to have the extension's name. */
export function magicsAddedBy(source: string): string[] {
  const definitions = /(?:%(?:alias(?:_magic)?|(?:re)?load_ext) +|@register_line\w+\s+def +)(\w+)/g;
  return [...source.matchAll(definitions)].map((match) => match[1]);
}
