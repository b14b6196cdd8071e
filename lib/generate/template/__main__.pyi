# The shape of the __main__.py that each package gets, for checking the files here.
from typing import Any

run: Any
SAVERS: list[Any]
