import assert from "node:assert/strict";
import { Project } from "../support/project.ts";
import { needing } from "./tools.ts";

/** For each shell, a script that loads `completions` and prints what it offers for the line in $1. */
const DRIVERS = {
  bash: `source completions
    read -ra COMP_WORDS <<< "$1"
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    _nbproof nbproof "\${COMP_WORDS[COMP_CWORD]}" "\${COMP_WORDS[COMP_CWORD - 1]}"
    echo "\${COMPREPLY[@]}"`,
  fish: `source completions; complete -C $argv[1]`,
  // zsh completes only on a terminal. The line is completed, then run by a function that shows its last word.
  zsh: `zmodload zsh/zpty
    zpty shell zsh -f -i
    zpty -w shell 'autoload compinit; compinit -u -D; source ./completions; nbproof() { print -r -- $@[-1] > got; exit }'
    zpty -w shell "$1"$'\\t'
    zpty -r shell > /dev/null
    cat got`,
};

const OFFERS = {
  "nbproof ana": "analyze",
  "nbproof analyze --str": "--strict",
  "nbproof analyze --format sa": "sarif",
  "nbproof setup --pro": "--project",
  "nbproof verify --no-fig": "--no-figures",
};

for (const [shell, driver] of Object.entries(DRIVERS)) {
  Deno.test(`${shell} completes verbs, flags and choices`, needing(shell), async () => {
    using project = new Project({ driver });
    project.write("completions", (await project.nbproof(["completions", shell])).out);
    for (const [line, offer] of Object.entries(OFFERS)) {
      const { out, err } = await project.run([shell, "driver", line]);
      assert.equal(out.split(/\s/)[0], offer, `${line}: ${out}${err}`);
    }
  });
}

Deno.test("completions names the shells that it knows", async () => {
  using project = new Project();
  assert.match((await project.nbproof(["completions", "constructor"], 2)).err, /bash, zsh, fish/);
});
