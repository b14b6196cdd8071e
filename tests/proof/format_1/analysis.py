# %%
import dataclasses
import time
from pathlib import Path

import numpy as np
import pandas as pd

RATE = 0.25


@dataclasses.dataclass
class Fit:
    slope: float


# %%
fit = Fit(RATE)
grid = np.arange(100.0).reshape(10, 10) * RATE
table = pd.DataFrame(
    {"rate": [RATE, None], "kind": pd.Categorical(["a", "b"]), "n": [2**62, 1]}, dtype=object
)
parts = {"rates": [RATE] * 70, "tags": {"x", RATE}, "at": time.time()}
series = pd.Series([RATE, 1.0], name="rate")

# %%
print("rate", RATE)
Path("rate.csv").write_text(f"rate\n{RATE}\n")
str(RATE)
