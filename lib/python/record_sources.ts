import audit from "./worker/record/audit.py" with { type: "text" };
import effects from "./worker/record/effects.py" with { type: "text" };
import figures from "./worker/record/figures.py" with { type: "text" };
import importHooks from "./worker/record/import_hooks.py" with { type: "text" };
import libraries from "./worker/record/libraries.py" with { type: "text" };
import machine from "./worker/record/machine.py" with { type: "text" };
import outputs from "./worker/record/outputs.py" with { type: "text" };
import perturb from "./worker/record/perturb.py" with { type: "text" };
import service from "./worker/record/service.py" with { type: "text" };
import targets from "./worker/record/targets.py" with { type: "text" };
import arrays from "./worker/values/arrays.py" with { type: "text" };
import blobs from "./worker/values/blobs.py" with { type: "text" };
import charts from "./worker/values/charts.py" with { type: "text" };
import columnar from "./worker/values/columnar.py" with { type: "text" };
import encoder from "./worker/values/encoder.py" with { type: "text" };
import frames from "./worker/values/frames.py" with { type: "text" };
import handles from "./worker/values/handles.py" with { type: "text" };
import objects from "./worker/values/objects.py" with { type: "text" };
import science from "./worker/values/science.py" with { type: "text" };
import scrub from "./worker/values/scrub.py" with { type: "text" };
import standard from "./worker/values/standard.py" with { type: "text" };

/** The worker that records a run. */
export const RECORD_SERVICE = {
  module: "record.service",
  sources: {
    "record.audit": audit,
    "record.effects": effects,
    "record.figures": figures,
    "record.import_hooks": importHooks,
    "record.libraries": libraries,
    "record.machine": machine,
    "record.outputs": outputs,
    "record.perturb": perturb,
    "record.service": service,
    "record.targets": targets,
    "values.arrays": arrays,
    "values.blobs": blobs,
    "values.charts": charts,
    "values.columnar": columnar,
    "values.encoder": encoder,
    "values.frames": frames,
    "values.handles": handles,
    "values.objects": objects,
    "values.science": science,
    "values.scrub": scrub,
    "values.standard": standard,
  },
};
