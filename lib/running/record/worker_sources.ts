import { BUNDLE_SOURCES } from "../python/predictor_sources.ts";
import { VALUE_SOURCES } from "../python/value_sources.ts";
import { inPackage } from "../python/worker.ts";
import callers from "../python/worker/record/callers.py" with { type: "text" };
import drivers from "../python/worker/record/drivers.py" with { type: "text" };
import effects from "../python/worker/record/effects.py" with { type: "text" };
import figures from "../python/worker/record/figures.py" with { type: "text" };
import audit from "../python/worker/record/files/audit.py" with { type: "text" };
import copies from "../python/worker/record/files/copies.py" with { type: "text" };
import databases from "../python/worker/record/files/databases.py" with { type: "text" };
import journal from "../python/worker/record/files/journal.py" with { type: "text" };
import log from "../python/worker/record/files/log.py" with { type: "text" };
import lookups from "../python/worker/record/files/lookups.py" with { type: "text" };
import native from "../python/worker/record/files/native.py" with { type: "text" };
import openFiles from "../python/worker/record/files/open_files.py" with { type: "text" };
import programs from "../python/worker/record/files/programs.py" with { type: "text" };
import scope from "../python/worker/record/files/scope.py" with { type: "text" };
import unclosed from "../python/worker/record/files/unclosed.py" with { type: "text" };
import workers from "../python/worker/record/files/workers.py" with { type: "text" };
import importHooks from "../python/worker/record/import_hooks.py" with { type: "text" };
import libraries from "../python/worker/record/libraries.py" with { type: "text" };
import machine from "../python/worker/record/machine.py" with { type: "text" };
import observer from "../python/worker/record/observer.py" with { type: "text" };
import outputs from "../python/worker/record/outputs.py" with { type: "text" };
import packageRun from "../python/worker/record/package_run.py" with { type: "text" };
import perturb from "../python/worker/record/perturb.py" with { type: "text" };
import pin from "../python/worker/record/pin.py" with { type: "text" };
import seenTypes from "../python/worker/record/seen_types.py" with { type: "text" };
import service from "../python/worker/record/service.py" with { type: "text" };
import settings from "../python/worker/record/settings.py" with { type: "text" };
import settingsFiles from "../python/worker/record/settings_files.py" with { type: "text" };
import targets from "../python/worker/record/targets.py" with { type: "text" };
import variables from "../python/worker/record/variables.py" with { type: "text" };

/** The worker that records a run. */
export const RECORD_SERVICE = {
  module: "record.service",
  sources: {
    ...inPackage("record", { effects, figures, libraries, machine, outputs, perturb, pin, service, targets }),
    ...inPackage("record", { import_hooks: importHooks, package_run: packageRun, seen_types: seenTypes }),
    ...inPackage("record.files", { audit, copies, databases, journal, native, programs, scope, unclosed }),
    ...inPackage("record", {
      callers,
      drivers,
      observer,
      settings,
      settings_files: settingsFiles,
      variables,
    }),
    ...inPackage("record.files", { log, lookups, open_files: openFiles, workers }),
    ...BUNDLE_SOURCES,
    ...VALUE_SOURCES,
  },
};
