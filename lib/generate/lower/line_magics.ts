import { resolve } from "node:path";
import type { Escape } from "../../source/program/graph.ts";
import { shellWords } from "../../source/program/string_literals.ts";
import {
  BUILTIN_MAGICS,
  CODE_MAGICS,
  mayBindNames,
  optionsLength,
} from "../../source/program/syntax/magics.ts";
import { textIfThere } from "../../support/file_system.ts";
import { words } from "../../support/text.ts";
import type { Draft } from "../code/draft.ts";
import { comment, INDENT, quote } from "../code/text.ts";
import { expanded } from "./expand.ts";
import { timedCall } from "./timing.ts";

/** Magics that only change the session, or print about it. */
const FOR_THE_SESSION = words(
  `aimport alias autoawait autocall automagic autoreload autosave colors config connect_info
  debug dhist dirs doctest_mode gui hist history killbgscripts less load loadpy logoff logon logstart logstate
  logstop lsmagic magic man matplotlib more page pdb pdef pdoc pfile pinfo pinfo2 pprint psearch psource
  pycat quickref rehashx tb tensorboard unload_ext watermark who whos xmode`,
);
const SESSION_EXTENSIONS = /^(autoreload|watermark|tensorboard|\w+_profiler|\w*black|autotime|dotenv|rich)$/;
const INSTALLERS = words("pip conda mamba micromamba uv");
const COMMANDS = new Map([
  ...["cat", "cp", "mkdir", "mv", "rm", "rmdir"].map((name) => [name, name] as const),
  ["ls", "ls -F"],
  ["ll", "ls -F -o"],
]);

/** Python that does what a shell line or line magic did: nothing, a comment, or code for that same place. */
export function lowerEscape(escape: Escape, draft: Draft): string {
  const { kind, name, argument, target, indent } = escape;
  const code = kind === "help" ? "" : translate(escape, draft) ?? throughIPython(escape, draft);
  if (code) return code;
  if (target) return "None";
  const note = INSTALLERS.has(name) ? comment(`The notebook ran: %${name} ${argument}`) : "";
  return indent ? `pass  ${note}`.trim() : note;
}

/** The Python of a magic's argument, or undefined when only IPython can run it. */
function translate(escape: Escape, draft: Draft): string | undefined {
  const { name, argument, indent } = escape;
  const { names } = draft;
  const os = () => names.imported({ module: "os" });
  const given = shellWords(argument);
  const plain = argument.replace(/^(-\S+\s+)+/, "").trim();
  if (FOR_THE_SESSION.has(name) || INSTALLERS.has(name)) return "";
  if (name === "timeit") return timeit(escape, draft);
  if (CODE_MAGICS.has(name)) return argument.slice(optionsLength(name, argument)).trim();
  const command = aliasedCommand(escape, draft);
  if (command) return `${names.helper("shell")}(${expanded(command, draft)})`;
  switch (name) {
    case "system":
    case "sx": {
      const isPrinted = escape.kind === "shell" && name === "system";
      const call = `${names.helper(isPrinted ? "shell" : "shell_lines")}(${
        expanded(argument.trim(), draft)
      })`;
      return isPrinted && names.taken.has("_exit_code") ? `_exit_code = ${call}` : call;
    }
    case "load_ext":
    case "reload_ext":
      return SESSION_EXTENSIONS.test(plain) || !usesExtensionMagic(draft) ? "" : undefined;
    case "pwd":
      return `${os()}.getcwd()`;
    case "popd":
      return `${names.helper("pop_folder")}()`;
    case "pushd":
    case "cd": {
      if (/^-./.test(plain)) return undefined;
      const folder = expanded(plain.replace(/^(['"])(.*)\1$/, "$2").replaceAll("\\ ", " ") || "~", draft);
      if (name === "pushd") return `${names.helper("push_folder")}(${folder})`;
      if (escapesOf(draft).some((other) => other.name === "cd" && /(^| )-$/.test(other.argument))) {
        return `${names.helper("change_folder")}(${folder})`;
      }
      return `${os()}.chdir(${folder.includes("~") ? `${os()}.path.expanduser(${folder})` : folder})`;
    }
    case "env":
    case "set_env": {
      const [, variable, value] = argument.trim().match(
        argument.includes("=") ? /^(.*?)\s*=\s*(.*)/s : /^(\S*)\s*(.*)/s,
      ) ?? [];
      if (!variable) return `dict(${os()}.environ)`;
      const item = `${os()}.environ[${expanded(variable, draft)}]`;
      return value || argument.includes("=") ? `${item} = ${expanded(value, draft)}` : item;
    }
    case "precision": {
      const usesNumpy = draft.graph.cells.some(({ imports }) =>
        imports.has("numpy") || imports.has("pandas")
      );
      const format = quote(/^\d+$/.test(plain) ? `%.${plain}f` : plain || "%r");
      if (!usesNumpy || plain.includes("%")) return format;
      const numpy = names.imported({ module: "numpy", alias: "np" });
      return `${numpy}.set_printoptions(precision=${Number(plain || 8)})\n${indent}${format}`;
    }
    case "reset":
    case "reset_selective": {
      if (name === "reset" && plain && !plain.startsWith("-")) return undefined;
      const first = draft.graph.cells.find(({ defines }) => defines.size);
      const own = draft.graph.cells.find(({ syntax }) => syntax.escapes.includes(escape));
      const isFirst = !first ||
        own && own.cell.index <= first.cell.index && own.statements[0]?.escape === escape ||
        own && own.cell.index < first.cell.index;
      return isFirst
        ? ""
        : `${names.helper("forget")}(globals()${name === "reset" ? "" : `, ${quote(plain)}`})`;
    }
    case "xdel":
      return `del ${plain}`;
    case "store":
      if (!argument.trim()) return "";
      if (!/^(-r )?[\w ]+$/.test(argument)) return undefined;
      return given[0] === "-r"
        ? given.slice(1).map((one) => `${one} = ${names.helper("stored")}(${quote(one)})`).join(`\n${indent}`)
        : `${names.helper("store")}(${given.map((one) => `${one}=${one}`).join(", ")})`;
    case "dotenv":
      return `${names.imported({ module: "dotenv", member: "load_dotenv" })}(${quote(plain || ".env")})`;
    case "pylab":
      return [
        "import numpy, matplotlib, numpy as np",
        "from matplotlib import pylab, mlab, pyplot, pyplot as plt",
        ...given.includes("--no-import-all") ? [] : ["from matplotlib.pylab import *", "from numpy import *"],
        ...names.taken.has("figsize") ? ['def figsize(*size): plt.rcParams["figure.figsize"] = size'] : [],
      ].join(`\n${indent}`);
    case "run": {
      const letters = argument.slice(0, argument.lastIndexOf(plain));
      if (/[^-\seimt]/.test(letters) || hasOwnMagics(resolve(draft.cwd, shellWords(plain)[0] ?? ""))) {
        return undefined;
      }
      const options = (letters.includes("i") ? ", shared=True" : "") +
        (letters.includes("m") ? ", module=True" : "");
      return `${names.helper("run_file")}(${expanded(plain, draft)}, globals()${options})`;
    }
  }
}

function usesExtensionMagic({ graph }: Draft): boolean {
  return graph.cells.flatMap(({ syntax }) => [...syntax.escapes, ...syntax.cellMagics])
    .some(({ name }) => mayBindNames(name) && !BUILTIN_MAGICS.has(name));
}

/** Whether a notebook for `%run` has magics other than those that the package's `run_file` leaves out. */
function hasOwnMagics(path: string): boolean {
  return path.endsWith(".ipynb") &&
    /^ *" *(\w+ *= *)?(!\w|%(?!matplotlib|config|load_ext|autoreload|%?time\b)%?[a-z])/m.test(
      textIfThere(path) ?? "",
    );
}

function escapesOf({ graph }: Draft): Escape[] {
  return graph.cells.flatMap(({ syntax }) => syntax.escapes);
}

/** The shell command that a magic stands for, by IPython's aliases or the notebook's own `%alias`. */
function aliasedCommand({ name, argument }: Escape, draft: Draft): string | undefined {
  const own = escapesOf(draft).find((other) =>
    other.name === "alias" && other.argument.startsWith(`${name} `)
  );
  const command = own?.argument.slice(name.length + 1) ?? COMMANDS.get(name);
  if (command?.includes("%l")) return command.replaceAll("%l", () => argument);
  const rest = argument.split(/\s+/);
  return command && [command.replace(/%s/g, () => rest.shift() ?? ""), ...rest].join(" ").trim();
}

function timeit(escape: Escape, draft: Draft): string {
  const { argument, indent, target } = escape;
  const at = optionsLength("timeit", argument);
  const code = argument.slice(at).trim();
  const statements = draft.parse(code).children;
  const isExpression = statements.length === 1 && statements[0].type === "expression_statement" &&
    statements[0].children.length === 1 && !statements[0].children[0].type.endsWith("assignment");
  if (isExpression) return timedCall(`lambda: ${statements[0].text}`, escape, draft);
  if (target) return "";
  const name = draft.names.fresh("timed_code");
  return [`def ${name}():`, INDENT + code, timedCall(name, escape, draft)].join(`\n${indent}`);
}

/** The package's stand-in for the shell fills in no `$name`, and only the notebook's own magics go to it. */
function throughIPython({ name, argument }: Escape, draft: Draft): string {
  const line = draft.graph.bindings.has(name) ? expanded(argument, draft) : quote(argument);
  return `get_ipython().run_line_magic(${quote(name)}, ${line})`;
}
