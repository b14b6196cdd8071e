"""Lists the steps, in an order that runs."""

from __future__ import annotations

import argparse
import json

from ..steps import STEPS


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    if parser.parse_args(arguments).json:
        listed = [{"name": name, "cells": one["cells"], "needs": one["needs"]} for name, one in STEPS.items()]
        print(json.dumps({"steps": listed}, indent=2))
        return
    width = max(map(len, STEPS))
    for name, step in STEPS.items():
        print(f"{name:{width}}  needs {', '.join(step['needs'])}" if step["needs"] else name)
