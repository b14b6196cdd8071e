import functools
import sys
from typing import Any

from .checks import ContractError


def contract_failures(run: Any) -> Any:
    """On the command line, a broken contract is a message about the data, and no traceback."""

    @functools.wraps(run)
    def wrapper(**options: Any) -> Any:
        try:
            return run(**options)
        except ContractError as error:
            sys.exit(str(error))

    return wrapper
