"""Runs "weft run" and "weft compare" as a user would. ImageMagick writes and reads the pictures."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

WEFT, PROGRAM = os.environ["WEFT_COMMAND"], os.environ["WEFT_PROGRAM"]
FAILURE, USAGE = 1, 2
ADAPTERS = ["gpu"] if os.environ.get("WEFT_ADAPTER") == "gpu" else ["cpu", "reference"]

# DXGI's numbers.
RGBA16F, RGB10A2, RGBA8, RGBA8_SRGB, BGRA8 = 10, 24, 28, 29, 87


def frame(red: int, green: int = 64) -> list[int]:
    return [red, green, 255, 255] * 8


def program(
    api: int = 11, dxgi: int = RGBA8, samples: int = 1, frames: int = 1000, status: int = 0
) -> list[str]:
    return [PROGRAM, *map(str, (api, dxgi, samples, frames, status))]


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.temporary = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = os.environ | {"TMPDIR": str(self.temporary), "WEFT_HEADLESS": "1"}

    def tearDown(self) -> None:
        self.assertEqual(list(self.temporary.iterdir()), [])

    def weft(self, line: str, *more: str, status: int = 0) -> str:
        command = [WEFT, *line.split(), *more]
        result = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=120
        )
        self.assertEqual(result.returncode, status, f"{command}: {result.stderr}")
        return result.stdout + result.stderr

    def magick(self, line: str, data: bytes = b"") -> bytes:
        command = ["convert", *line.split()]
        return subprocess.run(command, cwd=self.folder, input=data, capture_output=True, check=True).stdout

    def pixels(self, name: str) -> list[int]:
        return list(self.magick(f"{name} -depth 8 rgba:-"))


class RunTest(CommandTest):
    def test_frame_n_is_saved_and_the_status_passed_on(self) -> None:
        for api in (11, 12):
            for adapter in ADAPTERS:
                with self.subTest(api=api, adapter=adapter):
                    name = f"{api}{adapter}.png"
                    line = f"run --frames 3 --save {name} --adapter {adapter} --"
                    self.assertIn("3 frames", self.weft(line, *program(api, status=7), status=7))
                    self.assertEqual(self.pixels(name), frame(96))

    def test_the_clock_moves_a_sixtieth_of_a_second_a_frame(self) -> None:
        milliseconds = int(self.weft("run --frames 120 --", *program()).split()[3])
        self.assertAlmostEqual(milliseconds, 2000, delta=1)

    def test_a_numbered_name_saves_every_frame(self) -> None:
        self.weft("run --frames 3 --save f%02d.png --", *program(12))
        self.assertEqual(
            sorted(path.name for path in self.folder.iterdir()), ["f01.png", "f02.png", "f03.png"]
        )
        self.assertEqual([self.pixels(f"f0{n}.png") for n in (1, 2, 3)], [frame(32), frame(64), frame(96)])

    def test_every_display_format_is_saved_as_a_screen_shows_it(self) -> None:
        # sRGB encodes 1/8 as 99 and 1/4 as 137.
        plain, encoded = frame(32), frame(99, 137)
        for dxgi, expected in {BGRA8: plain, RGB10A2: plain, RGBA8_SRGB: encoded, RGBA16F: encoded}.items():
            for samples in (1, 4):
                with self.subTest(format=dxgi, samples=samples):
                    self.weft("run --frames 1 --save f.png --", *program(11, dxgi, samples))
                    self.assertEqual(self.pixels("f.png"), expected)

    def test_a_program_that_ends_early_leaves_its_last_frame(self) -> None:
        self.assertIn("after 2 of 9", self.weft("run --frames 9 --save a.png --", *program(frames=2)))
        self.weft("run --save b.png --", *program(12, frames=2))
        self.assertEqual([self.pixels("a.png"), self.pixels("b.png")], [frame(64)] * 2)

    def test_a_program_that_will_not_close_is_stopped(self) -> None:
        for line in ("run --frames 2 --", "run --frames 2 --save f.png --"):
            self.assertIn("was stopped", self.weft(line, *program(frames=10**9), "deaf", status=FAILURE))
        self.assertEqual(self.pixels("f.png"), frame(64))

    def test_arguments_reach_the_program_untouched(self) -> None:
        words = ["--frames", "--", "-h", "", "[a,b]"]
        self.assertEqual(self.weft("run -- printf %s|", *words), "--frames|--|-h||[a,b]|")

    def test_failures_are_named(self) -> None:
        self.assertIn("presented no frame", self.weft("run --save f.png -- true", status=FAILURE))
        self.assertIn("Cannot run './none'", self.weft("run -- ./none", status=127))
        self.assertIn("signal 9", self.weft("run -- sh -c", "kill -9 $$", status=128 + 9))
        self.assertIn("--frames", self.weft("run --frames 0 -- true", status=USAGE))
        self.assertIn("PROGRAM is missing", self.weft("run --frames 1", status=USAGE))
        self.assertIn("none/f.png", self.weft("run --save none/f.png -- touch ran", status=FAILURE))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_signal_is_passed_on(self) -> None:
        command = [WEFT, "run", "--frames", "1", "--", "sh", "-c", "echo; exec sleep 60"]
        with subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as run:
            assert run.stdout
            run.stdout.readline()
            run.terminate()
            self.assertEqual(run.wait(30), 128 + signal.SIGTERM)


class CompareTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        for name, greys in (("a.png", [0, 100, 100, 200]), ("b.png", [0, 102, 100, 205])):
            self.magick(f"-size 2x2 -depth 8 gray:- -strip PNG32:{name}", bytes(greys))

    def test_tolerance_and_count_are_inclusive(self) -> None:
        self.assertIn("identical", self.weft("compare a.png a.png"))
        self.assertIn("2 of 4 pixels", self.weft("compare a.png b.png", status=FAILURE))
        self.assertIn("is 5, at (1, 1)", self.weft("compare a.png b.png --tolerance 4", status=FAILURE))
        self.weft("compare a.png b.png --tolerance 5")
        self.weft("compare a.png b.png --tolerance 2 --max-pixels 1")
        self.weft("compare a.png b.png --tolerance 1 --max-pixels 1", status=FAILURE)

    def test_json_and_the_diff_say_what_differs(self) -> None:
        report = json.loads(self.weft("compare a.png b.png -t 2 --json --diff d.png", status=FAILURE))
        self.assertEqual(report, {"match": False, "pixels": 4, "differing_pixels": 1, "max_difference": 5})
        self.assertEqual(
            self.pixels("d.png"), [0, 0, 0, 255, 0, 0, 255, 255, 25, 25, 25, 255, 255, 0, 0, 255]
        )

    def test_the_layout_of_a_file_does_not_matter(self) -> None:
        for options in ("-define png:color-type=0 c.png", "PNG8:c.png", "PNG24:c.png", "PNG64:c.png"):
            self.magick(f"a.png {options}")
            self.assertIn("identical", self.weft("compare a.png c.png"))

    def test_alpha_counts_unless_ignored(self) -> None:
        self.magick("a.png -channel A -evaluate set 50% PNG32:c.png")
        self.weft("compare a.png c.png", status=FAILURE)
        self.weft("compare a.png c.png --ignore-alpha")

    def test_failures_are_named(self) -> None:
        self.magick("-size 3x2 xc:red c.png")
        self.assertIn("3x2", self.weft("compare a.png c.png", status=FAILURE))
        self.assertIn("none.png", self.weft("compare a.png none.png", status=FAILURE))
        self.assertIn("would be lost", self.weft("compare a.png b.png --diff a.png", status=FAILURE))
        self.assertIn("--tolerance", self.weft("compare a.png b.png --tolerance 256", status=USAGE))


if __name__ == "__main__":
    unittest.main()
