"""Runs the README's commands in a fresh Debian 12 made with debootstrap, and installs the .deb in another.

It needs root, takes the last commit, and uses the system's own mirror.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from check_install import DEMO_TOLERANCE, PUBLISHED, ROOT, copy_demo
from private_apt import mirrors

RELEASE = "bookworm"
USER = "user"
HOMES = {"root": "/root", USER: f"/home/{USER}"}
# What the demo itself uses. Weft's needs must come from its package.
DEMO_PACKAGES = "g++ cmake ninja-build pkg-config libassimp-dev assimp-testmodels libglm-dev libstb-dev"
DEMO_PACKAGES += " libpng-dev fonts-dejavu-core"
APT_INSTALL = "DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends"
# The mounts live in a namespace of their own, and so end with the command.
ENTER = 'mount --rbind /dev "$0/dev" && mount -t proc proc "$0/proc" && exec chroot "$0" "$@"'


class System:
    """A copy of the bare system."""

    def __init__(self, bare: Path, name: str) -> None:
        self.root = bare.with_name(name)
        subprocess.run(["cp", "--archive", bare, self.root], check=True)

    def run(self, script: str, user: str = "root") -> None:
        print(f"[{self.root.name}, {user}] {script}", flush=True)
        inside = ["env", "--ignore-environment", "/usr/sbin/runuser", "--login", user, "--command", script]
        subprocess.run(["unshare", "--mount", "sh", "-c", ENTER, self.root, *inside], check=True)

    def check_out(self, user: str) -> None:
        folder = self.root / HOMES[user].lstrip("/") / "weft"
        folder.mkdir()
        archive = subprocess.run(["git", "archive", "HEAD"], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "--extract", "--directory", folder], input=archive.stdout, check=True)
        self.run(f"chown --recursive {user}: {HOMES[user]}")


def bootstrap(folder: Path) -> Path:
    bare = folder / "bare"
    subprocess.run(["debootstrap", "--variant=minbase", RELEASE, bare, mirrors()[0]], check=True)
    # As Debian's installer sets it up: with the updates and the security fixes.
    lines = [
        f"deb {mirror} {release} main\n"
        for release in (RELEASE, f"{RELEASE}-updates", f"{RELEASE}-security")
        for mirror in mirrors(release)[:1]
    ]
    (bare / "etc/apt/sources.list").write_text("".join(lines))
    shutil.copy("/etc/hosts", bare / "etc/hosts")
    return bare


def check_readme(bare: Path, user: str, test_options: str, caches: Path | None) -> None:
    system = System(bare, user)
    if user != "root":
        system.run(f"useradd --create-home {user} && apt-get update -qq && {APT_INSTALL} sudo")
        (system.root / "etc/sudoers.d" / user).write_text(f"{user} ALL=(ALL) NOPASSWD: ALL\n")
    cache = system.root / HOMES[user].lstrip("/") / ".cache/ccache"
    if caches:
        if caches.exists():
            shutil.copytree(caches, cache)
        (system.root / "etc/ccache.conf").write_text(f"base_dir = {HOMES[user]}\nhash_dir = false\n")
    system.check_out(user)
    system.run("cd weft && ./dev demo && test -s build/filtering.png", user)
    system.run(f"cd weft && ./dev test {test_options}", user)
    if caches:
        shutil.copytree(cache, caches, dirs_exist_ok=True)
    shutil.rmtree(system.root)


def check_package(bare: Path) -> None:
    system = System(bare, "package")
    home = system.root / "root"
    shutil.copy(next(ROOT.glob("build/minimal/weft_*.deb")), home / "weft.deb")
    shutil.copy(PUBLISHED, home / "published.png")
    copy_demo(home)
    system.run(f"apt-get update -qq && {APT_INSTALL} ./weft.deb")
    system.run("! dpkg --listfiles weft | grep -E '/bin/|/lib/.*(so|lab)$' | xargs ldd | grep 'not found'")
    system.run("weft --version && weft info")
    system.run(f"{APT_INSTALL} {DEMO_PACKAGES} && pkg-config --libs weft weft-tex weft-win32")
    system.run("cmake -GNinja -S demo -B build && cmake --build build && build/demo demo.png")
    system.run(f"weft compare demo.png published.png {DEMO_TOLERANCE}")
    shutil.rmtree(system.root)


def main() -> int:
    checks = ["package", "root", USER]
    parser = argparse.ArgumentParser(prog="./dev check-fresh", description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"of {', '.join(checks)} (default: all)")
    parser.add_argument("--ccache", type=Path, metavar="FOLDER", help="start from this ccache, and add to it")
    parser.add_argument("--ctest", default="", metavar="OPTIONS", help="what to give ./dev test")
    arguments = parser.parse_args()
    if unknown := [check for check in arguments.checks if check not in checks]:
        parser.error(f"there is no check {unknown[0]}; there are {', '.join(checks)}")
    if os.geteuid() != 0:
        sys.exit("debootstrap and chroot need root: sudo ./dev check-fresh")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        try:
            bare = bootstrap(Path(folder))
            for check in arguments.checks or checks:
                if check == "package":
                    subprocess.run(
                        ["runuser", "--user", ROOT.owner(), "--", ROOT / "dev", "package"], check=True
                    )
                    check_package(bare)
                else:
                    check_readme(bare, check, arguments.ctest, arguments.ccache)
                print(f"{check}: passed", flush=True)
        except subprocess.CalledProcessError as error:
            sys.exit(f"The last command failed, with status {error.returncode}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
