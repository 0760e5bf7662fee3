"""Runs Wine's Direct3D 11 test functions against Weft, each in a process of its own.

The status is 1 if a function does not pass and docs/conformance.md does not list that result for it.
"""

import argparse
import fnmatch
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import suite
from private_apt import explain

ROOT = Path(__file__).resolve().parents[2]
KNOWN_ROW = re.compile(r"^\| `(\w+)` \| (fails|skips|crashes) \|", re.MULTILINE)
LAST_LINE = re.compile(r"^done (\d+) (\d+)$", re.MULTILINE)


@dataclass(frozen=True)
class Result:
    verdict: str  # passes, fails, skips, crashes or hangs
    detail: str
    output: str
    checks: int = 0


def judge(status: int, output: str) -> Result:
    end = LAST_LINE.search(output)
    if status < 0 or not end:
        return Result("crashes", signal.Signals(-status).name if status < 0 else f"status {status}", output)
    checks, failures = int(end[1]), int(end[2])
    lines = output.splitlines()
    if failures:
        first = next(line for line in lines if line.startswith("fail "))
        return Result("fails", f"{failures} of {checks} checks, first at {first[5:]}", output, checks)
    # A function may leave out its Direct3D 10 part, and nothing else.
    if skips := [line for line in lines if line.startswith("skip ") and "implement ID3D10" not in line]:
        return Result("skips", f"at {skips[0][5:]}", output, checks)
    if not checks:
        return Result("skips", "it checks nothing", output)
    return Result("passes", f"{checks} checks", output, checks)


def run_function(command: list[str], seconds: float) -> Result:
    try:
        process = subprocess.run(
            command,
            env={"WEFT_ADAPTER": "cpu", **os.environ, "WEFT_HEADLESS": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        return Result("hangs", f"stopped after {seconds:g} s", (error.stdout or b"").decode(errors="replace"))
    return judge(process.returncode, process.stdout.decode(errors="replace"))


def choose(names: list[str], patterns: list[str]) -> list[str]:
    chosen: set[str] = set()
    for pattern in patterns or ["*"]:
        if not (matches := fnmatch.filter(names, pattern.removeprefix("test_"))):
            sys.exit(f"No test function matches {pattern}. --list shows their names.")
        chosen.update(matches)
    return [name for name in names if name in chosen]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev conformance", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a function, or a pattern such as 'uav*' (default: all)")
    add("-l", "--list", action="store_true", help="print the functions' names and run nothing")
    add("-v", "--verbose", action="store_true", help="print every failed check, and Weft's messages")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="functions to run at once")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for each function (default: 600)")
    add("--build", type=Path, default=ROOT / "build/default", metavar="FOLDER", help="the build to test")
    arguments = parser.parse_args()
    if arguments.jobs < 1 or arguments.timeout <= 0:
        parser.error("--jobs and --timeout must be positive")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    host = build / "bin/conformance_host"
    try:
        source = suite.get_source()
        functions = suite.find_functions(source.read_text())
        names = choose(list(functions), arguments.names)
        if arguments.list:
            print("\n".join(names))
            return 0
        if not host.exists():
            sys.exit(f"{host} is missing. Build the target conformance_host.")
        module = suite.build_module(source, functions, build / "include/weft")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not prepare Wine's tests: {explain(error)}")

    known = dict(KNOWN_ROW.findall((ROOT / "docs/conformance.md").read_text()))
    verdicts: Counter[str] = Counter()
    checks = 0
    regressions = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = pool.map(
            lambda name: run_function([str(host), str(module), name], arguments.timeout), names
        )
        for name, result in zip(names, results, strict=True):
            print(f"{name:40} {result.verdict:8}{result.detail}", flush=True)
            if arguments.verbose:
                print("".join(f"    {line}\n" for line in result.output.splitlines()), end="", flush=True)
            verdicts[result.verdict] += 1
            checks += result.checks
            if result.verdict not in ("passes", known.get(name)):
                regressions.append(name)

    others = "".join(f"; {verdict}: {count}" for verdict, count in verdicts.items() if verdict != "passes")
    print(f"\n{verdicts['passes']} of {len(names)} functions pass{others}. {checks} checks ran.")
    if regressions:
        print(f"Not expected by docs/conformance.md: {' '.join(regressions)}\nLines refer to {source}.")
    return 1 if regressions else 0


if __name__ == "__main__":
    sys.exit(main())
