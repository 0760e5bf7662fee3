#!/usr/bin/env python3
"""Puts a recent lavapipe and Vulkan's validation layer in the user's cache, for the GPU adapter's tests.

They come from conda-forge if micromamba is installed, and otherwise from Debian's backports on the
system's own mirror. Nothing outside the cache changes. WEFT_TEST_VULKAN=conda or debian chooses.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from private_apt import PrivateApt, codename, explain, run

CONDA_PACKAGES = ["mesa-lavapipe=26.2", "vulkan-validation-layers=1.4"]
# The backport needs a newer libdrm. Its other libraries are those of the system's OpenGL.
BACKPORTS = ["mesa-vulkan-drivers", "libdrm2"]
RELEASED = ["vulkan-validationlayers"]


@dataclass(frozen=True)
class Driver:
    """A folder that one of the installers has filled."""

    prefix: Path

    @property
    def manifest(self) -> Path:
        return self.prefix / "lavapipe.json"

    @property
    def layer(self) -> Path:
        return self.prefix / "layers/validation.json"

    @property
    def libraries(self) -> Path:
        """What must be found before the system's libraries of the same names."""
        return self.prefix / "libraries"

    def describe(self, libraries: Path, shared: Path) -> None:
        """Writes manifests that name the libraries by their whole paths. The driver's comes last."""
        self.layer.parent.mkdir()
        for source, key, target in (
            ("explicit_layer.d/VkLayer_khronos_validation.json", "layer", self.layer),
            ("icd.d/lvp_icd*.json", "ICD", self.manifest),
        ):
            manifest = json.loads(next(shared.glob(f"vulkan/{source}")).read_text())
            manifest[key]["library_path"] = str(libraries / Path(manifest[key]["library_path"]).name)
            target.write_text(json.dumps(manifest))


def install_conda(driver: Driver) -> None:
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    run(["micromamba", "create", *options, "--prefix", str(driver.prefix), *CONDA_PACKAGES], Path.cwd())
    # The layer needs a newer C++ library than the one that a test would otherwise have loaded by then.
    driver.libraries.mkdir()
    for name in ("libstdc++.so.6", "libgcc_s.so.1"):
        (driver.libraries / name).symlink_to(driver.prefix / "lib" / name)
    driver.describe(driver.prefix / "lib", driver.prefix / "share")


def install_debian(driver: Driver) -> None:
    driver.prefix.mkdir()
    for release, packages in ((f"{codename()}-backports", BACKPORTS), (codename(), RELEASED)):
        with tempfile.TemporaryDirectory() as name:
            PrivateApt(Path(name), release=release).get("download", *packages)
            for package in Path(name).glob("*.deb"):
                run(["dpkg-deb", "--extract", str(package), str(driver.prefix)], Path(name))
    driver.libraries.symlink_to(next(driver.prefix.glob("usr/lib/*/libvulkan_lvp.so")).parent)
    driver.describe(driver.libraries, driver.prefix / "usr/share")


INSTALLERS: dict[str, Callable[[Driver], None]] = {"conda": install_conda, "debian": install_debian}


def candidates() -> dict[str, Driver]:
    """By source, the best first."""
    # Not XDG_CACHE_HOME, which the tests point at the build tree.
    cache = Path.home() / ".cache/weft-test"
    chosen = os.environ.get("WEFT_TEST_VULKAN")
    if chosen and chosen not in INSTALLERS:
        sys.exit(f'WEFT_TEST_VULKAN is "{chosen}"; set it to "conda" or "debian", or leave it unset.')
    return {source: Driver(cache / f"vulkan-{source}") for source in ([chosen] if chosen else INSTALLERS)}


def installed() -> Driver | None:
    return next((driver for driver in candidates().values() if driver.manifest.exists()), None)


def main() -> int:
    if installed():
        return 0
    for source, driver in candidates().items():
        if source == "conda" and not shutil.which("micromamba"):
            continue
        print(f"Installing lavapipe and the validation layer in {driver.prefix}", file=sys.stderr)
        shutil.rmtree(driver.prefix, ignore_errors=True)
        try:
            driver.prefix.parent.mkdir(parents=True, exist_ok=True)
            INSTALLERS[source](driver)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"That failed: {explain(error)}", file=sys.stderr)
        else:
            return 0
    print("There is no source of lavapipe: it needs micromamba or Debian's backports.", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
