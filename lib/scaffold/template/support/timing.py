"""IPython's `%timeit`, for what the timed code changes."""

import io
import statistics
import timeit
from collections.abc import Callable
from contextlib import redirect_stdout


class TimeitResult:
    def __init__(self, loops: int, all_runs: list[float]):
        self.loops, self.repeat, self.all_runs = loops, len(all_runs), all_runs
        self.timings = [seconds / loops for seconds in all_runs]
        self.best, self.worst = min(self.timings), max(self.timings)
        self.average, self.stdev = statistics.fmean(self.timings), statistics.pstdev(self.timings)


def timed(code: Callable[[], object], *, number: int = 1, repeat: int = 1) -> TimeitResult:
    """Run `code` without its printing: once, unless the notebook said how often."""
    with redirect_stdout(io.StringIO()):
        return TimeitResult(number, timeit.repeat(code, number=number, repeat=repeat))
