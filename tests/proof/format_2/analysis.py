# %%
import sqlite3
import time
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

RATE = 0.25


class Settings:
    rate = RATE


# %%
grid = np.arange(100.0).reshape(10, 10) * RATE
table = pd.DataFrame({"rate": [RATE, None], "size": pd.Categorical(["s", "m"], ["s", "m"], ordered=True)})
sizes = pa.DictionaryArray.from_arrays([1, 0], ["s", "m"], ordered=True)
arrow = pa.table({"rate": [RATE, 1.0], "size": sizes})
records = [{"n": n, "rate": RATE} for n in range(70)]
row = [RATE, 0.5, time.time()]
page = f'<p id="{uuid.uuid4()}">{RATE}</p>'
del sizes

# %%
print("rate", RATE, "at", time.time())
Path("rate.csv").write_text(f"rate,at\n{RATE},{time.time()}\n")
database = sqlite3.connect("rate.db")
database.executescript(
    f"pragma page_size = 512; create table t (rate real not null); insert into t values ({RATE})"
)
database.close()
str(RATE)
