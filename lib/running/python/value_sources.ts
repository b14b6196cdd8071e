import arrays from "./worker/values/arrays.py" with { type: "text" };
import blobs from "./worker/values/blobs.py" with { type: "text" };
import charts from "./worker/values/charts.py" with { type: "text" };
import columnar from "./worker/values/columnar.py" with { type: "text" };
import encoder from "./worker/values/encoder.py" with { type: "text" };
import files from "./worker/values/files.py" with { type: "text" };
import format1 from "./worker/values/format_1.py" with { type: "text" };
import format2 from "./worker/values/format_2.py" with { type: "text" };
import frames from "./worker/values/frames.py" with { type: "text" };
import handles from "./worker/values/handles.py" with { type: "text" };
import ids from "./worker/values/ids.py" with { type: "text" };
import media from "./worker/values/media.py" with { type: "text" };
import needles from "./worker/values/needles.py" with { type: "text" };
import objects from "./worker/values/objects.py" with { type: "text" };
import plotted from "./worker/values/plotted.py" with { type: "text" };
import publicForms from "./worker/values/public_forms.py" with { type: "text" };
import records from "./worker/values/records.py" with { type: "text" };
import science from "./worker/values/science.py" with { type: "text" };
import scrub from "./worker/values/scrub.py" with { type: "text" };
import secretForms from "./worker/values/secret_forms.py" with { type: "text" };
import secretNames from "./worker/values/secret_names.py" with { type: "text" };
import standard from "./worker/values/standard.py" with { type: "text" };

/** The modules that describe values, by their name below `worker/`. */
export const VALUE_SOURCES: Record<string, string> = {
  "values.arrays": arrays,
  "values.blobs": blobs,
  "values.charts": charts,
  "values.columnar": columnar,
  "values.encoder": encoder,
  "values.files": files,
  "values.format_1": format1,
  "values.format_2": format2,
  "values.frames": frames,
  "values.handles": handles,
  "values.ids": ids,
  "values.media": media,
  "values.needles": needles,
  "values.objects": objects,
  "values.plotted": plotted,
  "values.public_forms": publicForms,
  "values.records": records,
  "values.science": science,
  "values.scrub": scrub,
  "values.secret_forms": secretForms,
  "values.secret_names": secretNames,
  "values.standard": standard,
};
