import assert from "node:assert/strict";
import { factOf } from "../../lib/source/program/mod.ts";
import { Project, PYTHON } from "../support/project.ts";

/** Prints each callable that can be told to work in place by a positional argument, with that argument's place. */
const IN_PLACE_ARGUMENTS = `
import importlib, inspect, json, re, warnings
import numpy, pandas
warnings.simplefilter("ignore")
modules = """numpy numpy.ma numpy.linalg numpy.fft numpy.random pandas scipy.linalg scipy.special scipy.stats
scipy.stats.mstats scipy.signal scipy.sparse scipy.optimize scipy.integrate scipy.interpolate scipy.spatial.distance"""
owners = {name: importlib.import_module(name) for name in modules.split()}
owners["numpy.array()"], owners["numpy.random.default_rng()"] = numpy.zeros(1), numpy.random.default_rng()
owners["pandas.DataFrame()"], owners["pandas.Series()"] = pandas.DataFrame(), pandas.Series([1])

def place_in(callee):
    if isinstance(callee, numpy.ufunc):
        return callee.nin
    for place, one in enumerate(inspect.signature(callee).parameters.values()):
        if one.kind != one.KEYWORD_ONLY and re.fullmatch(r"out|overwrite_\\w+|inplace|copy", one.name):
            return place

places = {}
for prefix, owner in owners.items():
    for name in dir(owner):
        try:
            places[f"{prefix}.{name}"] = place_in(getattr(owner, name))
        except (AttributeError, TypeError, ValueError):
            pass
print(json.dumps({name: place for name, place in places.items() if place is not None and "._" not in name}))
`;

Deno.test("the table knows each argument with which a call that it names works in place", async () => {
  using project = new Project();
  const { text } = await project.run([PYTHON, "-c", IN_PLACE_ARGUMENTS]);
  const places: Record<string, number> = JSON.parse(text);
  assert.equal(places["numpy.sum"], 3);
  const missed = Object.entries(places).filter(([name, place]) => {
    const { role = "unknown", mutates, inPlaceFrom = Infinity } = factOf(name);
    return role !== "unknown" && mutates !== place && inPlaceFrom > place;
  });
  assert.deepEqual(missed, []);
});
