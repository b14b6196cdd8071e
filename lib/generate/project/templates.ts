import command from "../template/command.py" with { type: "text" };
import lock_test from "../template/lock_test.py" with { type: "text" };
import support_init from "../template/support/__init__.py" with { type: "text" };
import support_as_notebook from "../template/support/as_notebook.py" with { type: "text" };
import support_annotations from "../template/support/annotations.py" with { type: "text" };
import support_by_value from "../template/support/by_value.py" with { type: "text" };
import support_capture from "../template/support/capture.py" with { type: "text" };
import support_display from "../template/support/display.py" with { type: "text" };
import support_event_loop from "../template/support/event_loop.py" with { type: "text" };
import support_every_result from "../template/support/every_result.py" with { type: "text" };
import support_figures from "../template/support/figures.py" with { type: "text" };
import support_folders from "../template/support/folders.py" with { type: "text" };
import support_history from "../template/support/history.py" with { type: "text" };
import support_inline from "../template/support/inline.py" with { type: "text" };
import support_inline_backend from "../template/support/inline_backend.py" with { type: "text" };
import support_ipython from "../template/support/ipython.py" with { type: "text" };
import support_keyboard from "../template/support/keyboard.py" with { type: "text" };
import support_magics from "../template/support/magics.py" with { type: "text" };
import support_pattern_in from "../template/support/pattern_in.py" with { type: "text" };
import support_notebooks from "../template/support/notebooks.py" with { type: "text" };
import support_pickling from "../template/support/pickling.py" with { type: "text" };
import support_project from "../template/support/project.py" with { type: "text" };
import support_relative from "../template/support/relative.py" with { type: "text" };
import support_rich from "../template/support/rich.py" with { type: "text" };
import support_run_file from "../template/support/run_file.py" with { type: "text" };
import support_save_bulk from "../template/support/save_bulk.py" with { type: "text" };
import support_save_charts from "../template/support/save_charts.py" with { type: "text" };
import support_save_figures from "../template/support/save_figures.py" with { type: "text" };
import support_save_models from "../template/support/save_models.py" with { type: "text" };
import support_save_polars from "../template/support/save_polars.py" with { type: "text" };
import support_scripts from "../template/support/scripts.py" with { type: "text" };
import support_shared from "../template/support/shared.py" with { type: "text" };
import support_shell from "../template/support/shell.py" with { type: "text" };
import support_shown_figures from "../template/support/shown_figures.py" with { type: "text" };
import support_snapshot from "../template/support/snapshot.py" with { type: "text" };
import support_store from "../template/support/store.py" with { type: "text" };
import support_timing from "../template/support/timing.py" with { type: "text" };
import support_unbound from "../template/support/unbound.py" with { type: "text" };
import support_with_parent from "../template/support/with_parent.py" with { type: "text" };
import support_working_folder from "../template/support/working_folder.py" with { type: "text" };
import support_works_in from "../template/support/works_in.py" with { type: "text" };
import sweep_init from "../template/sweep/__init__.py" with { type: "text" };
import sweep_entry from "../template/sweep/__main__.py" with { type: "text" };
import sweep_bundle from "../template/sweep/bundle.py" with { type: "text" };
import sweep_files from "../template/sweep/files.py" with { type: "text" };
import sweep_main from "../template/sweep/main.py" with { type: "text" };
import sweep_parameters from "../template/sweep/parameters.py" with { type: "text" };
import sweep_process from "../template/sweep/process.py" with { type: "text" };
import sweep_runs from "../template/sweep/runs.py" with { type: "text" };
import sweep_sets from "../template/sweep/sets.py" with { type: "text" };
import sweep_task from "../template/sweep/task.py" with { type: "text" };

/** The fixed Python files, by their path below `template/`, which is also their path in a package. */
export const TEMPLATES: Record<string, string> = {
  "command.py": command,
  "lock_test.py": lock_test,
  "support/__init__.py": support_init,
  "support/as_notebook.py": support_as_notebook,
  "support/annotations.py": support_annotations,
  "support/by_value.py": support_by_value,
  "support/capture.py": support_capture,
  "support/display.py": support_display,
  "support/event_loop.py": support_event_loop,
  "support/every_result.py": support_every_result,
  "support/figures.py": support_figures,
  "support/folders.py": support_folders,
  "support/history.py": support_history,
  "support/inline.py": support_inline,
  "support/inline_backend.py": support_inline_backend,
  "support/ipython.py": support_ipython,
  "support/keyboard.py": support_keyboard,
  "support/magics.py": support_magics,
  "support/pattern_in.py": support_pattern_in,
  "support/notebooks.py": support_notebooks,
  "support/pickling.py": support_pickling,
  "support/project.py": support_project,
  "support/relative.py": support_relative,
  "support/rich.py": support_rich,
  "support/run_file.py": support_run_file,
  "support/save_bulk.py": support_save_bulk,
  "support/save_charts.py": support_save_charts,
  "support/save_figures.py": support_save_figures,
  "support/save_models.py": support_save_models,
  "support/save_polars.py": support_save_polars,
  "support/scripts.py": support_scripts,
  "support/shared.py": support_shared,
  "support/shell.py": support_shell,
  "support/shown_figures.py": support_shown_figures,
  "support/snapshot.py": support_snapshot,
  "support/store.py": support_store,
  "support/timing.py": support_timing,
  "support/unbound.py": support_unbound,
  "support/with_parent.py": support_with_parent,
  "support/working_folder.py": support_working_folder,
  "support/works_in.py": support_works_in,
  "sweep/__init__.py": sweep_init,
  "sweep/__main__.py": sweep_entry,
  "sweep/bundle.py": sweep_bundle,
  "sweep/files.py": sweep_files,
  "sweep/main.py": sweep_main,
  "sweep/parameters.py": sweep_parameters,
  "sweep/process.py": sweep_process,
  "sweep/runs.py": sweep_runs,
  "sweep/sets.py": sweep_sets,
  "sweep/task.py": sweep_task,
};

/** A template with other values, as Python, for some of the constants that it sets on one line each. */
export function filled(path: string, constants: Record<string, string>): string {
  return withConstants(TEMPLATES[path], constants);
}

export function withConstants(template: string, constants: Record<string, string>): string {
  return template.split("\n").map((line) => {
    const [target] = line.split(" = ");
    const value = constants[target.split(":")[0]];
    return typeof value === "string" ? `${target} = ${value}` : line;
  }).join("\n");
}
