import { resolve } from "node:path";
import { isDisplayedName } from "../../running/record/output_names.ts";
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
import type { Context } from "../code/context.ts";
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
export function lowerEscape(escape: Escape, context: Context): string {
  const { kind, name, argument, target, indent } = escape;
  const code = kind === "help" ? "" : translate(escape, context) ?? throughIPython(escape, context);
  if (code) return code;
  if (target) return "None";
  const note = INSTALLERS.has(name) ? comment(`The notebook ran: %${name} ${argument}`) : "";
  return indent ? `pass  ${note}`.trim() : note;
}

/** The Python of a magic's argument, or undefined when only IPython can run it. */
function translate(escape: Escape, context: Context): string | undefined {
  const { name, argument, indent } = escape;
  const { names } = context;
  const os = () => names.imported({ module: "os" });
  const given = shellWords(argument);
  const operand = argument.replace(/^(-\S+\s+)+/, "").trim();
  if (FOR_THE_SESSION.has(name) || INSTALLERS.has(name)) return "";
  if (name === "timeit") return timeit(escape, context);
  if (CODE_MAGICS.has(name)) return argument.slice(optionsLength(name, argument)).trim();
  const command = aliasedCommand(escape, context);
  if (command) return `${names.helper("shell")}(${expanded(command, context)})`;
  switch (name) {
    case "system":
    case "sx": {
      const isPrinted = escape.kind === "shell" && name === "system";
      const call = `${names.helper(isPrinted ? "shell" : "shell_lines")}(${
        expanded(argument.trim(), context)
      })`;
      return isPrinted && names.taken.has("_exit_code") ? `_exit_code = ${call}` : call;
    }
    case "load_ext":
    case "reload_ext":
      return SESSION_EXTENSIONS.test(operand) || !usesExtensionMagic(context) ? "" : undefined;
    case "pwd":
      return `${os()}.getcwd()`;
    case "popd":
      return `${names.helper("pop_folder")}()`;
    case "pushd":
    case "cd": {
      if (/^-./.test(operand)) return undefined;
      const folder = expanded(operand.replace(/^(['"])(.*)\1$/, "$2").replaceAll("\\ ", " ") || "~", context);
      if (name === "pushd") return `${names.helper("push_folder")}(${folder})`;
      if (escapesOf(context).some((other) => other.name === "cd" && /(^| )-$/.test(other.argument))) {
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
      const item = `${os()}.environ[${expanded(variable, context)}]`;
      return value || argument.includes("=") ? `${item} = ${expanded(value, context)}` : item;
    }
    case "precision": {
      const usesNumpy = context.graph.cells.some(({ imports }) =>
        imports.has("numpy") || imports.has("pandas")
      );
      const format = quote(/^\d+$/.test(operand) ? `%.${operand}f` : operand || "%r");
      if (!usesNumpy || operand.includes("%")) return format;
      const numpy = names.imported({ module: "numpy", alias: "np" });
      return `${numpy}.set_printoptions(precision=${Number(operand || 8)})\n${indent}${format}`;
    }
    case "reset":
    case "reset_selective": {
      if (name === "reset" && operand && !operand.startsWith("-")) return undefined;
      const first = context.graph.cells.find(({ defines }) => defines.size);
      const own = context.graph.cells.find(({ syntax }) => syntax.escapes.includes(escape));
      const isFirst = !first ||
        own && own.cell.index <= first.cell.index && own.statements[0]?.escape === escape ||
        own && own.cell.index < first.cell.index;
      const shown = context.lean?.results.filter(({ output }) => isDisplayedName(output)) ?? [];
      const given = [
        "globals()",
        ...name === "reset" ? [] : [quote(operand)],
        ...shown.length ? [`keep=[${shown.map((result) => quote(result.name)).join(", ")}]`] : [],
      ];
      return isFirst ? "" : `${names.helper("forget")}(${given.join(", ")})`;
    }
    case "xdel":
      return `del ${operand}`;
    case "store":
      if (!argument.trim()) return "";
      if (!/^(-r )?[\w ]+$/.test(argument)) return undefined;
      return given[0] === "-r"
        ? given.slice(1).map((one) => `${one} = ${names.helper("stored")}(${quote(one)})`).join(`\n${indent}`)
        : `${names.helper("store")}(${given.map((one) => `${one}=${one}`).join(", ")})`;
    case "dotenv":
      return `${names.imported({ module: "dotenv", member: "load_dotenv" })}(${quote(operand || ".env")})`;
    case "pylab":
      return [
        "import numpy, matplotlib, numpy as np",
        "from matplotlib import pylab, mlab, pyplot, pyplot as plt",
        ...given.includes("--no-import-all") ? [] : ["from matplotlib.pylab import *", "from numpy import *"],
        ...names.taken.has("figsize") ? ['def figsize(*size): plt.rcParams["figure.figsize"] = size'] : [],
      ].join(`\n${indent}`);
    case "run": {
      const letters = argument.slice(0, argument.lastIndexOf(operand));
      if (/[^-\seimt]/.test(letters) || hasOwnMagics(resolve(context.cwd, shellWords(operand)[0] ?? ""))) {
        return undefined;
      }
      const options = (letters.includes("i") ? ", shared=True" : "") +
        (letters.includes("m") ? ", module=True" : "");
      return `${names.helper("run_file")}(${expanded(operand, context)}, globals()${options})`;
    }
  }
}

function usesExtensionMagic({ graph }: Context): boolean {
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

function escapesOf({ graph }: Context): Escape[] {
  return graph.cells.flatMap(({ syntax }) => syntax.escapes);
}

/** The shell command that a magic stands for, by IPython's aliases or the notebook's own `%alias`. */
function aliasedCommand({ name, argument }: Escape, context: Context): string | undefined {
  const own = escapesOf(context).find((other) =>
    other.name === "alias" && other.argument.startsWith(`${name} `)
  );
  const command = own?.argument.slice(name.length + 1) ?? COMMANDS.get(name);
  if (command?.includes("%l")) return command.replaceAll("%l", () => argument);
  const rest = argument.split(/\s+/);
  return command && [command.replace(/%s/g, () => rest.shift() ?? ""), ...rest].join(" ").trim();
}

function timeit(escape: Escape, context: Context): string {
  const { argument, indent, target } = escape;
  const at = optionsLength("timeit", argument);
  const code = argument.slice(at).trim();
  const statements = context.parse(code).children;
  const isExpression = statements.length === 1 && statements[0].type === "expression_statement" &&
    statements[0].children.length === 1 && !statements[0].children[0].type.endsWith("assignment");
  if (isExpression) return timedCall(`lambda: ${statements[0].text}`, escape, context);
  if (target) return "";
  const name = context.names.fresh("timed_code");
  return [`def ${name}():`, INDENT + code, timedCall(name, escape, context)].join(`\n${indent}`);
}

/** The package's stand-in for the shell fills in no `$name`, and only the notebook's own magics go to it. */
function throughIPython({ name, argument }: Escape, context: Context): string {
  const line = context.graph.bindings.has(name) ? expanded(argument, context) : quote(argument);
  return `get_ipython().run_line_magic(${quote(name)}, ${line})`;
}
