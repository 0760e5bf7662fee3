"""Runs libFuzzer on Weft's parsers, each for a length of processor time. `./dev fuzz` builds them first."""

import argparse
import math
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build/asan"
SUFFIX = "_fuzzer"
# The sanitizers and the coverage make the code about twenty times slower.
LIMITS = ["-timeout=60", "-rss_limit_mb=4096", "-malloc_limit_mb=2048", "-max_len=16384"]


def run_once(name: str, folder: Path, seconds: float) -> tuple[bool, float]:
    """Fuzzes for so long by the clock. Returns whether nothing was found, and the processor time used."""
    corpus = folder / "corpus"
    command = [f"{BUILD}/bin/{name}{SUFFIX}", f"--seeds={corpus}", str(corpus), *LIMITS]
    command += [
        f"-max_total_time={math.ceil(seconds)}",
        f"-artifact_prefix={folder}/",
        "-print_final_stats=1",
    ]
    with (folder / "log").open("a") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, "WEFT_CACHE": "off"})
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return process.returncode == 0, usage.ru_utime + usage.ru_stime


def fuzz(name: str, seconds: float) -> bool:
    folder = BUILD / "fuzz" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "log").unlink(missing_ok=True)
    clean, used, share = True, 0.0, 1.0
    while clean and used < seconds:
        # On a busy machine a run gets only a share of the clock's time.
        allowed = (seconds - used) / share + 5
        clean, spent = run_once(name, folder, allowed)
        used += spent
        share = min(max(spent / allowed, 0.25), 1.0)
    log = (folder / "log").read_text(errors="replace")
    if not clean:
        print(*log.splitlines()[-60:], f"{name}: failed. The input and the log are in {folder}.", sep="\n")
        return False
    inputs = sum(map(int, re.findall(r"number_of_executed_units: (\d+)", log)))
    edges = max(map(int, re.findall(r" cov: (\d+)", log)), default=0)
    print(f"{name}: nothing found in {used:.0f} s, {inputs:,} inputs, {edges:,} edges covered", flush=True)
    return True


def main() -> int:
    known = sorted(path.name.removesuffix(SUFFIX) for path in (BUILD / "bin").glob(f"*{SUFFIX}"))
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)} (default: all)")
    parser.add_argument("--minutes", type=float, default=10, help="for each target (default: 10)")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"there is no target {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda name: fuzz(name, arguments.minutes * 60), arguments.names or known))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
