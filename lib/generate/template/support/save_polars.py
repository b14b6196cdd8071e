from pathlib import Path
from typing import Any


def save_polars(name: str, value: Any, out: Path) -> bool:
    """Saves a frame or a series as CSV, or as Parquet if a column is nested."""
    if not (type(value).__module__.startswith("polars.") and hasattr(value, "to_pandas")):
        return False
    frame = value.to_frame() if hasattr(value, "to_frame") else value
    if any(dtype.is_nested() for dtype in frame.dtypes):
        frame.write_parquet(out / f"{name}.parquet")
    else:
        frame.write_csv(out / f"{name}.csv")
    return True
