from pathlib import Path
from typing import Any


def save_figures(name: str, value: Any, out: Path) -> bool:
    """Saves a matplotlib figure, or each of a list, as PNG."""
    is_list = isinstance(value, list)
    figures = value if is_list else [value]
    if not figures or not all(hasattr(type(one), "savefig") for one in figures):
        return False
    for number, figure in enumerate(figures, 1):
        stem = f"{name}_{number}" if is_list else name
        figure.savefig(out / f"{stem}.png", bbox_inches="tight")
    return True
