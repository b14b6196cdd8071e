import pickle
from pathlib import Path
from typing import Any

import joblib


def save_models(name: str, value: Any, out: Path) -> bool:
    """Saves what can predict, for `joblib.load`. One that holds a lambda cannot be."""
    try:
        return hasattr(value, "predict") and bool(joblib.dump(value, out / f"{name}.joblib"))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        (out / f"{name}.joblib").unlink()
        print(f"{name} was not saved: {error}")
        return False
