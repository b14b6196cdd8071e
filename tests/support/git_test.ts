import assert from "node:assert/strict";
import { leftOutByGit } from "../../lib/support/git.ts";
import { Project } from "./project.ts";

Deno.test("git leaves out what it ignores and what lies outside, and takes what it tracks", async () => {
  using project = new Project({
    ".gitignore": "data/*\n!data/open.csv\n*.env\n",
    "data/tracked.csv": "",
    "other/a.csv": "",
  });
  const [taken, leftOut] = [
    ["nb.ipynb", "data/open.csv", "data/tracked.csv", ":odd é.csv"],
    ["data/people.csv", "data/not yet/é.csv", "prod.env", "../home/a.csv", "other/a.csv", ".git/config"],
  ].map((names) => names.map((name) => project.path(name)));
  assert.deepEqual([...leftOutByGit(leftOut, project.dir)], []);

  await project.run(["git", "init", "-q"]);
  await project.run(["git", "init", "-q", "other"]);
  await project.run(["git", "add", "-f", "data/tracked.csv"]);
  assert.deepEqual([...leftOutByGit([...taken, ...leftOut], project.path("data"))], leftOut);
});
