"""For a type that a stage makes, and that a quoted or postponed annotation names."""

import sys


def publish(**types: object) -> None:
    """Such an annotation is looked up in its module's globals, so name the types in each module of this package."""
    package = __name__.partition(".")[0]
    for path, module in list(sys.modules.items()):
        if path.rpartition(".")[0] == package:
            vars(module).update(types)
