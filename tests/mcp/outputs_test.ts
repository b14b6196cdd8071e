import assert from "node:assert/strict";
import type { CellOutput } from "../../lib/source/notebook/notebook.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { Project, PYTHON } from "../support/project.ts";
import { startAgent } from "./agent.ts";

const CELLS = [
  "import sys, os, asyncio, logging, subprocess, threading\nfrom IPython.display import *",
  "1 + 1",
  "type(get_ipython())",
  "2 + 2;  # quiet",
  "{'b': [1] * 40, 'a': {2, 1}}",
  "_, len(In), sorted(Out), __name__",
  "sorted(name for name in globals() if 'nbproof' in name.lower())",
  "print('é 漢 🙂', end='')\nprint('!')",
  "print('out', flush=True)\nprint('err', file=sys.stderr, flush=True)\nprint('out again')",
  "print('err', file=sys.stderr)\nprint('out')",
  "for n in range(3):\n    print(n)\n    print(n, file=sys.stderr)",
  "print('first')\nlogging.warning('logged')",
  "print('before'); display(1); print('after'); 2",
  "print('x' * 100_000)",
  "print('\\x1b[31mred\\x1b[0m\\r\\n\\0')",
  "sys.stdout.write('counted')",
  "sys.stdout.isatty(), sys.stdout.encoding.lower()",
  "display(Markdown('**b**'), JSON({'k': [1.5, None]}), HTML('<b>\\n</b>'), Latex('$x$'), Math('x'), Javascript('1'))",
  "SVG('<svg xmlns=\"http://www.w3.org/2000/svg\"/>')",
  "Image(b'\\x89PNG\\r\\n\\x1a\\n', width=5)",
  "display({'text/plain': 'raw', 'application/x+json': {'a': (1, 2)}}, raw=True, metadata={'m': 1})",
  "class Rich:\n    def _repr_html_(self): return '<i>', {'isolated': True}\n    def __repr__(self): return 'Rich'\nRich()",
  "class Own:\n    def _ipython_display_(self): print('own')\nOwn()",
  "class Broken:\n    def __repr__(self): raise ValueError('repr')\nBroken()",
  "class Half:\n    def _repr_html_(self): raise ValueError('html')\n    def __repr__(self): return 'Half'\nHalf()",
  "import pandas as pd\npd.DataFrame([range(30)] * 70)",
  "import matplotlib.pyplot as plt\nplt.plot([1, 2]);\nprint('first');",
  "plt.plot([2, 1]); plt.show(); print('after')",
  "figure, axes = plt.subplots()\nfigure",
  "plt.plot([1])\nraise ValueError('drawn all the same')",
  "%matplotlib inline\n%config InlineBackend.figure_format = 'retina'\nplt.plot([1]);",
  "for n in range(3):\n    clear_output(wait=True)\n    print(n)",
  "print('stays')\nclear_output(wait=True)",
  "print('goes')\nclear_output()\ndisplay('comes')",
  "handle = display('old', display_id=True)\ndisplay('twin', display_id='twin');",
  "handle.update(HTML('new'))\ndisplay('again', display_id='twin')\nupdate_display('nowhere', display_id='unknown')",
  "for word in 'ab':\n    !echo {word}",
  "lines = !echo a; echo b\nlines",
  "%%bash\necho out",
  "%%capture captured\nprint('hidden'); display(1)",
  "captured.stdout, len(captured.outputs)",
  "%%html\n<p>magic</p>",
  "%%writefile /dev/null\ntext",
  "%precision 2\n1 / 3",
  "%env NAME=value",
  "%no_such_magic",
  "%load_ext autoreload\n%autoreload 2",
  "await asyncio.sleep(0, 'done')",
  "asyncio.get_running_loop().is_running()",
  "thread = threading.Thread(target=print, args=['threaded']); thread.start(); thread.join()",
  "print('before')\nraise KeyError('k')",
  "def f(:",
  "%time 1 / 0",
  "%%time\nraise KeyError('timed')",
  "raise KeyboardInterrupt",
  "input('name? ')",
  "import getpass; getpass.getpass()",
  "get_ipython().ast_node_interactivity = 'all'\n",
  "1\n2",
  "# only a comment",
  "len(In)",
];

const NBCLIENT = `
import nbclient, nbformat
notebook = nbformat.read("nb.ipynb", 4)
nbclient.NotebookClient(notebook, allow_errors=True).execute()
nbformat.write(notebook, "expected.ipynb")`;

/** With the pieces of a stream joined, and without what differs between any two runs. */
function comparable(outputs: CellOutput[]) {
  const kept: Record<string, unknown>[] = [];
  for (const output of outputs) {
    const last = kept.at(-1);
    if (output.output_type === "error") {
      kept.push({ ename: output.ename, evalue: output.evalue.replace(/\(.*, line/, "(line") });
    } else if (output.output_type !== "stream") {
      kept.push({
        ...output,
        data: { ...output.data, "image/png": String(output.data["image/png"]).trim() },
      });
    } else if (last?.name === output.name) last.text += output.text;
    else kept.push({ ...output });
  }
  return kept.filter(({ text }) => !/^CPU times/.test(String(text)));
}

Deno.test("outputs are those that nbclient writes", async (t) => {
  using project = new Project();
  const path = project.notebook(CELLS.map((source) => ({ source, tags: ["raises-exception"] })));
  const jupyter = await project.run([PYTHON, "-c", NBCLIENT]);
  assert.equal(jupyter.code, 0, jupyter.err);
  await using agent = await startAgent(project);
  await agent.call("exec_all");
  const [ours, theirs] = [path, project.path("expected.ipynb")].map((path) => readNotebook(path).cells);
  for (const { index, source, outputs, executionCount } of theirs) {
    await t.step(JSON.stringify(source.slice(0, 60)), () => {
      assert.deepEqual(comparable(ours[index].outputs), comparable(outputs));
      assert.equal(ours[index].executionCount, executionCount);
      assert.doesNotMatch(JSON.stringify(ours[index].outputs), /_nbproof/);
    });
  }
  await t.step("the file is valid, and as nbformat would write it", async () => {
    const check =
      "import nbformat; text = open('nb.ipynb', encoding='utf-8').read(); notebook = nbformat.reads(text, 4); " +
      "nbformat.validate(notebook); print(nbformat.writes(notebook))";
    assert.equal((await project.run([PYTHON, "-X", "utf8", "-c", check])).out, project.read("nb.ipynb"));
  });
});
