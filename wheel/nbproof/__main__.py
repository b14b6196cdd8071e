"""Runs the bundle with PyPI's Deno and the permissions of the standalone binary."""

import os
import sys

from deno import find_deno_bin

PACKAGE = os.path.dirname(os.path.abspath(__file__))
BUNDLE = os.path.join(PACKAGE, "bundle")


def main() -> None:
    with open(os.path.join(BUNDLE, "flags.txt"), encoding="utf-8") as file:
        flags = ["--quiet", "--no-config", "--no-prompt", *file.read().split()]
    command = [find_deno_bin(), "run", *flags, os.path.join(BUNDLE, "main.js"), *sys.argv[1:]]
    env = {"DENO_NO_UPDATE_CHECK": "1", **source_variable(), **os.environ}
    if sys.platform == "win32":
        import signal
        import subprocess

        # Windows has no exec. Ctrl-C reaches Deno too, which must be left to tidy up.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command, env=env))
    os.execve(command[0], command, env)


def source_variable() -> dict[str, str]:
    """Where this was installed from (PEP 610), for generated workflows to pin."""
    # importlib.metadata would take longer to import than Deno takes to start.
    site = os.path.dirname(PACKAGE)
    for name in os.listdir(site):
        record = os.path.join(site, name, "direct_url.json")
        if name.startswith("nbproof-") and os.path.exists(record):
            import json

            with open(record, encoding="utf-8") as file:
                origin = json.load(file)
            vcs = origin.get("vcs_info")
            url = f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
            # For a folder, the bundle knows the clone's own origin.
            return {} if "file:" in url[:9] else {"NBPROOF_SOURCE": url}
    return {}


if __name__ == "__main__":
    main()
