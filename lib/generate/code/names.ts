import type { Graph } from "../../source/program/graph.ts";
import { isKeyword } from "../../source/program/naming.ts";
import { boundName, type Import, targetOf } from "./imports.ts";

/** The file in the package's `support` folder that each helper comes from. */
const SUPPORT = {
  answer_for_main: "pickling",
  blocking: "event_loop",
  captured: "capture",
  change_folder: "folders",
  display: "display",
  forget: "scripts",
  HTML: "rich",
  inside: "notebooks",
  last_shown: "every_result",
  Latex: "rich",
  lend_display: "display",
  main_namespace: "scripts",
  make_picklable: "pickling",
  Markdown: "rich",
  only_bound: "unbound",
  OutputHistory: "history",
  pop_folder: "folders",
  project_folder: "project",
  publish: "annotations",
  push_folder: "folders",
  qualified: "notebooks",
  results_in: "scripts",
  run_file: "run_file",
  run_script: "scripts",
  send_code_by_value: "by_value",
  Shared: "shared",
  shell: "shell",
  shell_lines: "shell",
  shell_script: "shell",
  show_inline: "inline",
  snapshot: "snapshot",
  store: "store",
  stored: "store",
  SVG: "rich",
  take_figure: "figures",
  take_figures: "figures",
  timed: "timing",
  UNBOUND: "unbound",
  without_windows: "figures",
  working_folder: "working_folder",
} as const;

export type Helper = keyof typeof SUPPORT;

/** `wanted`, with as many underscores after it as it takes to be free. */
export function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  return isTaken(wanted) || isKeyword(wanted) ? freeName(`${wanted}_`, isTaken) : wanted;
}

/** Names for the generator's own use, which never collide with the notebook's. */
export class Names {
  /** What the generator's own code imports, by the name that it goes by. */
  readonly imports = new Map<string, Import>();

  /** `taken` holds every variable that the notebook's code mentions. */
  constructor(readonly packageName: string, readonly graph: Graph, readonly taken: ReadonlySet<string>) {}

  fresh(wanted: string): string {
    return freeName(wanted, (name) => this.taken.has(name));
  }

  helper(member: Helper): string {
    return this.imported({ module: `${this.packageName}.support.${SUPPORT[member]}`, member });
  }

  /** Shares the notebook's name for the same import. */
  imported(one: Import): string {
    const isSame = (name: string) =>
      this.graph.bindings.get(name)?.every(({ kind, origin }) =>
        kind === "import" && origin === targetOf(one)
      ) ?? targetOf(one) === `${this.packageName}.support.display.${name}`;
    const own = one.alias && [...this.graph.bindings.keys()].find(isSame);
    const name = own || freeName(boundName(one), (name) => this.taken.has(name) && !isSame(name));
    this.imports.set(name, name === boundName(one) ? one : { ...one, alias: name });
    return name;
  }
}
