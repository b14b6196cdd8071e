"""Bundles the TypeScript into the wheel, so that a build from a Git URL needs nothing but pip."""

import shutil
import subprocess
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("The wheel cannot be editable. In a clone, use `deno task nbproof`.")
        # By the PATH: deno.find_deno_bin() does not see into pip's isolated build environment.
        deno = shutil.which("deno") or "deno"
        self.folder = tempfile.mkdtemp(prefix="nbproof-wheel-")
        subprocess.run([deno, "run", "-A", "scripts/bundle.ts", self.folder], cwd=self.root, check=True)
        build_data["force_include"][self.folder] = "nbproof/bundle"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.folder)
