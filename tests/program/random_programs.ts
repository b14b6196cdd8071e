// Random programs that get at a few lists and arrays in roundabout ways, and change them on some inputs only.
import * as fc from "fast-check";

/**
 * Ways to get at a list. `$A` and `$B` are lists that can be reached already, and `@` makes a name unique.
 * Each row has some cells, and then an expression for the list.
 */
const WAYS: string[][] = [
  ["same@ = $A", "same@"],
  ["box@ = {'one': $A, 'two': $B}", "box@['one']"],
  ["box@ = {'inner': {'one': $A}}", "box@.get('inner')['one']"],
  ["box@ = {}", "box@.setdefault('k', $A)", "list(box@.values())[0]"],
  ["box@ = {}", "box@['k'] = $A", "dict(box@)['k']"],
  ["box@ = collections.defaultdict(list)", "box@['k'].append($A)", "box@['k'][0]"],
  ["row@ = [$A, $B]", "row@.reverse()", "row@[0]"],
  ["row@ = []", "row@ += [$A]", "row@[:][-1]"],
  ["row@ = [$A] + [$B]", "sorted(row@, key=len)[0]"],
  ["row@ = copy.copy([$A])", "row@[0]"],
  ["row@ = copy.deepcopy([$A])", "row@[0]"],
  ["first@, *rest@ = $A, $B", "rest@[0]"],
  ["pairs@ = list(zip('ab', [$A, $B]))", "pairs@[1][1]"],
  ["by_name@ = {name: one for name, one in [('a', $A), ('b', $B)]}", "by_name@['b']"],
  ["chosen@ = $A if flags[?] else $B", "chosen@"],
  ["chosen@ = $A", "if flags[?]:\n    chosen@ = $B", "chosen@"],
  ["longer@ = max($A, $B, key=len)", "longer@"],
  ["last@, next@ = $A, $B", "for _ in range(flags[?] + 1):\n    last@, next@ = next@, last@", "last@"],
  ["try:\n    got@ = $A\n    1 / flags[?]\n    got@ = $B\nexcept ZeroDivisionError:\n    pass", "got@"],
  ["for found@ in ($A, $B):\n    if flags[?]:\n        break", "found@"],
  [
    "class Holder@:\n    def __init__(self, held):\n        self.held = held",
    "holder@ = Holder@($A)",
    "holder@.held",
  ],
  [
    "class Base@:\n    def __init__(self, held):\n        self._held = held\n    &property\n    def held(self):\n        return self._held",
    "class Child@(Base@):\n    def __init__(self, other, held):\n        super().__init__(held)",
    "child@ = Child@($B, $A)",
    "child@.held",
  ],
  ["class Table@:\n    def __getitem__(self, key):\n        return $A", "table@ = Table@()", "table@[0]"],
  ["class Shared@:\n    held = $A", "Shared@().held"],
  ["&dataclasses.dataclass\nclass Record@:\n    held: list = None", "record@ = Record@($A)", "record@.held"],
  ["Pair@ = collections.namedtuple('Pair@', 'one two')", "pair@ = Pair@($A, $B)", "pair@.two"],
  ["space@ = types.SimpleNamespace()", "setattr(space@, 'held', $A)", "getattr(space@, 'held')"],
  ["def get@():\n    return $A", "get@()"],
  ["def get@(held=$A):\n    return held", "get@()"],
  [
    "def pick@(*all, **named):\n    return named.get('this', all[0])",
    "picked@ = pick@($A, this=$B)",
    "picked@",
  ],
  ["def close@(held):\n    return lambda: held", "closure@ = close@($A)", "closure@()"],
  ["def down@(n, held):\n    return down@(n - 1, [held])[0] if n else held", "deep@ = down@(2, $A)", "deep@"],
  ["&functools.lru_cache\ndef cached@():\n    return [0]", "cached@()"],
  ["def forever@(held):\n    while True:\n        yield held", "source@ = forever@($A)", "next(source@)"],
  ["source@ = itertools.cycle([$A, $B])", "next(source@)"],
  [
    "def choose@(held):\n    global current@\n    current@ = held",
    "choose@($A)",
    "if flags[?]:\n    choose@($B)",
    "current@",
  ],
];

/** Ways to change a list, in cells of which the last does it. `#` is a number that no other change adds. */
const CHANGES: string[][] = [
  ["$A.append(#)"],
  ["$A[0] += #"],
  ["$A[:] = $B + [#]"],
  ["ignored@ = $A.extend([#])"],
  ["grown@ = $A\ngrown@ += [#]"],
  ["heapq.heappush($A, #)"],
  ["operator.iadd($A, [#])"],
  ["[one.append(#) for one in [$A, $B]]"],
  ["for name, one in {'a': $A}.items():\n    one.append(#)"],
  ["list(map(lambda one: one.append(#), [$A]))"],
  ["list(map($A.append, [#]))"],
  ["add@ = $A.append", "add@(#)"],
  ["add@ = functools.partial(list.append, $A)", "add@(#)"],
  ["def add@(to, n):\n    to.append(n)", "bound@ = functools.partial(add@, $A)", "bound@(#)"],
  ["def add@(to):\n    to.append(#)\n    return len(to)", "size@ = add@($A)"],
  ["def add@(to):\n    if flags[?]:\n        to = list(to)\n    to.append(#)", "add@($A)"],
  ["lazy@ = (one.append(#) for one in [$A] * 9)", "next(lazy@)"],
  ["lazy@ = map(lambda n: $A.append(n), [#] * 9)", "for _ in lazy@:\n    break"],
  [
    "steps@ = {}\ndef register@(step):\n    steps@[step.__name__] = step\n    return step",
    "&register@\ndef step@():\n    $A.append(#)",
    "for step in steps@.values():\n    step()",
  ],
  [
    "&functools.singledispatch\ndef weigh@(x):\n    return 0",
    "&weigh@.register\ndef _(x: int):\n    return #",
    "$A.append(weigh@(1))",
  ],
  [
    "def counter@():\n    n = 0\n    def count():\n        nonlocal n\n        n += #\n        return n\n    return count",
    "count@ = counter@()",
    "if flags[?]:\n    count@()",
    "$A.append(count@())",
  ],
  [
    "class Cleaner@:\n    def __init__(self, to):\n        self.to = to\n    def head(self):\n        self.to.append(#)",
    "cleaner@ = Cleaner@($A)",
    "cleaner@.head()",
  ],
  [
    "&contextlib.contextmanager\ndef noting@(to):\n    yield\n    to.append(#)",
    "with noting@($A):\n    pass",
  ],
  [
    "grid@ = np.zeros(4)",
    "part@ = grid@.reshape(2, 2)[0]",
    "if flags[?]:\n    part@ += #",
    "$A.append(int(grid@.sum()))",
  ],
  [
    "grid@ = np.ones(2)",
    "part@ = np.asarray(grid@)",
    "np.multiply(part@, flags[?] + 1, part@)",
    "$A.append(int(grid@.sum()))",
  ],
  ["rng@ = random.Random(#)", "if flags[?]:\n    rng@.random()", "$A.append(rng@.randrange(999))"],
  ["random.seed(#)", "if flags[?]:\n    random.random()", "$A.append(random.randrange(999))"],
];

const LOOKS = ["len($A)", "print(sorted($A))", "total@ = sum($A)"];

const OPENING = [
  "import collections, contextlib, copy, dataclasses, functools, heapq, itertools, json, operator, random, types\n" +
  "import numpy as np",
  "flags = tuple(int(flag) for flag in open('flags.txt').read())",
  "a = [1]",
  "b = [2]",
  "c = [3]",
];

export const FLAGS = 4;

/** The cells of a program. The last one binds `result`. */
export const PROGRAM = fc.array(fc.tuple(fc.nat(9), fc.nat(), fc.nat(), fc.nat(), fc.nat()), {
  minLength: 6,
  maxLength: 12,
})
  .map((steps) => {
    const [cells, lists] = [[...OPENING], ["a", "b", "c"]];
    steps.forEach(([kind, row, one, other, flag], at) => {
      // The newest ways are chosen most often, so that they build on one another.
      const [first, second] = [
        one % 2 ? lists.at(-1)! : lists[(one >> 1) % lists.length],
        lists[other % lists.length],
      ];
      const filled = (rows: string[][]) =>
        rows[row % rows.length].map((text) =>
          text.replaceAll("@", `_${at}`).replaceAll("&", "@").replaceAll("#", `${10 + at}`)
            .replaceAll("?", `${flag % FLAGS}`).replaceAll("$A", first).replaceAll("$B", second)
        );
      if (kind < 5) {
        const way = filled(WAYS);
        lists.push(way.pop()!);
        cells.push(...way);
      } else if (kind < 9) {
        const change = filled(CHANGES);
        const branch = `if flags[${other % FLAGS}]:\n${change.at(-1)!.replace(/^/gm, "    ")}`;
        cells.push(...kind % 2 ? change : [...change.slice(0, -1), branch]);
      } else cells.push(...filled(LOOKS.map((look) => [look])));
    });
    return [...cells, `result = tuple(${lists[steps[0][3] % lists.length]})`];
  });
