import { type Flag, spelled } from "../lock/options/flag.ts";
import { UserError } from "../support/errors.ts";
import { posixJoin } from "../support/text.ts";
import type { CliCommand } from "./command.ts";

interface Verb {
  name: string;
  summary: string;
  options: Option[];
}

interface Option extends Flag {
  long: string;
  /** `--out` and `-o`. */
  spellings: string[];
  takesValue: boolean;
}

const SHELLS: Record<string, (verbs: Verb[]) => string> = { bash, zsh, fish };
const COMMON_FLAGS: Record<string, Flag> = {
  json: { kind: "switch", help: "print one JSON object" },
  help: { kind: "switch", help: "show help and an example" },
};

/** A script that completes verbs, flags and their choices, and otherwise file names. */
export function completionScript(shell: string, commands: readonly CliCommand[]): string {
  if (!Object.hasOwn(SHELLS, shell)) {
    throw new UserError(
      `There are no completions for ${shell}.`,
      `Choose one of ${Object.keys(SHELLS).join(", ")}.`,
    );
  }
  return SHELLS[shell](commands.map(({ name, summary, flags }) => ({
    name,
    summary,
    options: Object.entries({ ...flags, ...COMMON_FLAGS }).map(([key, flag]) => {
      const long = `${flag.kind === "negated" ? "no-" : ""}${spelled(key, "-")}`;
      const spellings = flag.short ? [`--${long}`, `-${flag.short}`] : [`--${long}`];
      return { ...flag, long, spellings, takesValue: flag.kind !== "switch" && flag.kind !== "negated" };
    }),
  })));
}

function bash(verbs: Verb[]): string {
  const offer = (pattern: string, words: readonly string[]) =>
    `    ${pattern}) words="${words.join(" ")}" ;;`;
  const cases = verbs.flatMap(({ name, options }) => [
    ...options.flatMap(({ spellings, choices }) =>
      choices ? [offer(spellings.map((spelling) => `${name},${spelling},*`).join("|"), choices)] : []
    ),
    offer(`${name},*,-*`, options.map(({ long }) => `--${long}`)),
  ]);
  return `_nbproof() {
  local words="" verb=""
  [ "$COMP_CWORD" -gt 1 ] && verb=\${COMP_WORDS[1]}
  case "$verb,$3,$2" in
${offer(",*", [...verbs.map(({ name }) => name), "--help", "--version"])}
${cases.join("\n")}
  esac
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}
complete -o default -F _nbproof nbproof`;
}

function zsh(verbs: Verb[]): string {
  const specs = ({ spellings, help, takesValue, choices, kind }: Option) => {
    const value = takesValue ? `:value:${choices ? `(${choices.join(" ")})` : "_files"}` : "";
    const repeats = kind === "list" || kind === "repeated" ? "*" : "";
    return spellings.map((spelling) => `${repeats}${spelling}[${help.replace(/[[\]\\:]/g, "\\$&")}]${value}`);
  };
  const cases = verbs.map(({ name, options }) =>
    `    ${name}) _arguments ${posixJoin([...options.flatMap(specs), "*:file:_files"])} ;;`
  );
  return `#compdef nbproof
_nbproof() {
  if (( CURRENT == 2 )); then
    local -a verbs=(${posixJoin(verbs.map(({ name, summary }) => `${name}:${summary}`))})
    _describe command verbs
    return
  fi
  shift words
  (( CURRENT-- ))
  case $words[1] in
${cases.join("\n")}
  esac
}
if [[ $funcstack[1] == _nbproof ]]; then _nbproof "$@"; else compdef _nbproof nbproof; fi`;
}

function fish(verbs: Verb[]): string {
  const quoted = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;
  return verbs.flatMap(({ name, summary, options }) => [
    `complete -c nbproof -n __fish_use_subcommand -f -a ${name} -d ${quoted(summary)}`,
    ...options.map(({ long, short, help, takesValue, choices }) => {
      const names = `-l ${long}${short ? ` -s ${short}` : ""}`;
      const value = choices ? ` -x -a ${quoted(choices.join(" "))}` : takesValue ? " -r" : "";
      return `complete -c nbproof -n '__fish_seen_subcommand_from ${name}' ${names}${value} -d ${
        quoted(help)
      }`;
    }),
  ]).join("\n");
}
