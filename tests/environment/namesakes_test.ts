// A private package's public namesake is never installed in its place.
import assert from "node:assert/strict";
import { describePackages, notFromIndex } from "../../lib/running/environment/packages.ts";
import { Project, PYTHON } from "../support/project.ts";
import { Indexed, NEEDS_UV, type Release, wheelOf } from "./index.ts";

const STRANGER: Release = ["acme", "9", "2020-01-01", { "acme.py": "N = 0" }];
const OURS: Release = ["acme", "1", "", { "acme.py": "N = 7" }];
const CELLS = ["import acme\nassert acme.N == 7\nn = acme.N * 2"];

Deno.test("without uv, --install refuses a second index, and works once uv is there", NEEDS_UV, async () => {
  await using project = await new Indexed().serving([STRANGER]);
  const url = project.privateIndex([OURS]);
  project.write("requirements.txt", `--extra-index-url ${url}\nacme`);
  project.notebook(CELLS);
  // Making an environment with pip takes seconds, so this one only looks like it.
  await project.run([PYTHON, "-m", "venv", "--without-pip", ".nbproof/nb/env"]);
  project.write(".nbproof/nb/env/bin/pip", "");
  const indexes = [`--extra-index-url ${url}`, `--index-url ${project.env.UV_DEFAULT_INDEX}`];
  project.write(".nbproof/nb/env/nbproof-indexes.json", JSON.stringify({ indexes }));

  const command = ["capture", "nb.ipynb", "--install", "--repeat", "1"];
  const { text } = await project.nbproof(command, 2, { env: { PATH: project.home } });
  assert.match(text, /must come from file:\S+private, and pip could[^]*pip install uv/);
  await project.nbproof(command);
  assert.ok(!project.requests().includes("acme"));
});

Deno.test("a name that a flat index of uv has is taken only from there", NEEDS_UV, async () => {
  await using project = await new Indexed({
    "pyproject.toml": '[[tool.uv.index]]\nname = "ours"\nurl = "wheels"\nformat = "flat"',
    "requirements.txt": "acme",
    "wheels/acme-1-py3-none-any.whl": wheelOf(OURS),
  }).serving([STRANGER]);
  project.notebook(CELLS);
  await project.nbproof(["capture", "nb.ipynb", "--install", "--repeat", "1"]);
  assert.ok(!project.requests().includes("acme"));
});

Deno.test("what a private conda channel may have is not looked up on an index", NEEDS_UV, async () => {
  const files = { "environment.yml": "channels: [ours, conda-forge]\ndependencies: [acme=9, ours::six]" };
  await using project = await new Indexed(files).serving([STRANGER]);
  project.notebook([...CELLS, "import six"]);
  const { text } = await project.nbproof(["capture", "nb.ipynb", "--install"], 3);
  assert.match(text, /six and acme may come from the conda channel ours[^]*--python/);
  assert.deepEqual(project.requests().filter((name) => /^(acme|six)/.test(name)), []);
});

Deno.test("what the user has from a private conda channel is pinned by its address", () => {
  using project = new Project();
  const site = "lib/python3.11/site-packages";
  const install = (name: string, condaName: string, channel: string) => {
    project.write(`${site}/${name}-1.0.dist-info/INSTALLER`, "conda");
    const url = `https://${channel}/noarch/${condaName}-1.0-0.conda`;
    const files = [`${site}/${name}-1.0.dist-info/INSTALLER`];
    project.write(`conda-meta/${condaName}-1.0-0.json`, JSON.stringify({ files, url }));
  };
  install("acme", "py-ours", "me:pw@c.invalid/t/ab-12/ours");
  install("open", "open", "c.invalid/conda-forge");
  install("mirrored", "mirrored", "c.invalid/remote");
  install("interpreter", "python", "c.invalid/remote");
  const [modules, path] = [["acme", "open", "mirrored"], [project.path(site)]];
  assert.deepEqual(describePackages(path, modules, new Set(modules)).origins, {
    acme: "https://c.invalid/ours/noarch/py-ours-1.0-0.conda",
  });
  assert.deepEqual(notFromIndex(modules, path), ["acme"]);
});
