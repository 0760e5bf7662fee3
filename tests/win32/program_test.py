"""Runs message_logger, which WEFT_LOGGER names, headless and then on an X server of its own."""

import os
import queue
import struct
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

LOGGER = os.environ["WEFT_LOGGER"]
EXIT_STATUS = 7
COLOR = (255, 102, 51)
LEFT, TOP = 10, 20
PATIENCE = 60


def run(*arguments: str, **settings: str) -> subprocess.CompletedProcess[str]:
    command = [LOGGER, *arguments]
    return subprocess.run(
        command, env=settings, capture_output=True, text=True, timeout=PATIENCE, check=False
    )


def values(output: str, kind: str) -> list[str]:
    return [line.partition(" ")[2] for line in output.splitlines() if line.startswith(kind)]


class Headless(unittest.TestCase):
    def test_closes_after_its_frames_a_sixtieth_of_a_second_apart(self) -> None:
        result = run("--animate", WEFT_FRAMES="7", WEFT_FIXED_CLOCK="1")
        self.assertEqual((result.returncode, result.stderr), (EXIT_STATUS, ""))
        times = [int(value) for value in values(result.stdout, "frame")]
        self.assertEqual([now - times[0] for now in times], [1000 * frame // 60 for frame in range(7)])

    def test_arguments_survive_the_command_line(self) -> None:
        arguments = ["two words", "", 'a\\"b', "end \\", "c\\d"]
        self.assertEqual(values(run(*arguments, WEFT_FRAMES="1").stdout, "argument"), arguments)

    def test_a_program_that_will_not_close_is_made_to_quit(self) -> None:
        result = run("--stubborn", WEFT_FRAMES="1")
        self.assertEqual(result.returncode, 1)
        self.assertIn("after WM_CLOSE", result.stderr)

    def test_a_program_that_stops_presenting_is_made_to_quit(self) -> None:
        result = run(WEFT_FRAMES="2")
        self.assertEqual(result.returncode, 1)
        self.assertIn("after frame 1", result.stderr)

    def test_a_bad_frame_count_is_named(self) -> None:
        result = run(WEFT_FRAMES="many")
        self.assertEqual(result.returncode, 1)
        self.assertIn('WEFT_FRAMES is "many"', result.stderr)

    def test_a_display_that_cannot_be_opened_is_done_without(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            result = run(WEFT_FRAMES="1", WAYLAND_DISPLAY=f"{folder}/absent", SDL_VIDEODRIVER="wayland")
        self.assertEqual(result.returncode, EXIT_STATUS)
        self.assertIn("runs headless", result.stderr)


class OnADisplay(unittest.TestCase):
    def start(self, command: list[str], settings: dict[str, str] | None) -> subprocess.Popen[str]:
        process = self.enterContext(
            subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True)
        )
        self.addCleanup(process.terminate)
        return process

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "640x480x24", "-fbdir"]
        server = self.start(["Xvfb", *options, str(self.folder)], None)
        assert server.stdout
        self.settings = {"DISPLAY": f":{int(server.stdout.readline())}", "PATH": os.environ["PATH"]}
        self.settings["LSAN_OPTIONS"] = os.environ.get("LSAN_OPTIONS", "")
        self.program = self.start([LOGGER], self.settings)
        self.lines: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self.read_lines, daemon=True).start()
        self.expect("size 100 80")
        self.window = self.xdotool("search --sync --onlyvisible --name Logger").strip()
        self.xdotool(f"windowfocus --sync {self.window}")

    def read_lines(self) -> None:
        for line in self.program.stdout or ():
            self.lines.put(line.strip())

    def xdotool(self, command: str) -> str:
        return subprocess.check_output(
            ["xdotool", *command.split()], env=self.settings, text=True, timeout=PATIENCE
        )

    def expect(self, *wanted: str) -> None:
        """Checks that the lines come in this order, with any others between them."""
        seen: list[str] = []
        for line in wanted:
            try:
                while not seen or seen[-1] != line:
                    seen.append(self.lines.get(timeout=PATIENCE))
            except queue.Empty:
                self.fail(f"'{line}' did not follow {seen}")

    def pixel(self, x: int, y: int) -> tuple[int, ...]:
        """Reads the screen, which Xvfb keeps as an XWD file: a header, a colour map, then rows of BGRX."""
        data = (self.folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack_from(">20I", data)
        header_bytes, row_bytes, colors = header[0], header[12], header[19]
        start = header_bytes + 12 * colors + (TOP + y) * row_bytes + (LEFT + x) * 4
        return tuple(reversed(data[start : start + 3]))

    def expect_picture(self, width: int, height: int) -> None:
        deadline = time.monotonic() + PATIENCE
        while self.pixel(width - 1, height - 1) != COLOR and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertEqual([self.pixel(0, 0), self.pixel(width - 1, height - 1)], [COLOR, COLOR])
        self.assertNotEqual(self.pixel(width, height), COLOR)

    def test_frames_fill_the_window_as_it_is_resized(self) -> None:
        self.expect_picture(100, 80)
        self.xdotool(f"windowsize {self.window} 200 150")
        self.expect("size 200 150")
        self.expect_picture(200, 150)

    def test_keys(self) -> None:
        self.xdotool("key w shift+a Left Return")
        self.expect("down 0x57 scan 0x11 shift 0", "char 0x77", "up 0x57")
        self.expect("down 0x41 scan 0x1e shift 1", "char 0x41", "down 0x25 scan 0x14b shift 0", "char 0xd")
        self.xdotool("key alt+F4")
        self.assertEqual(self.program.wait(PATIENCE), EXIT_STATUS)

    def test_mouse(self) -> None:
        self.xdotool(f"mousemove {LEFT + 30} {TOP + 40}")
        self.expect("move 30 40 flags 0")
        self.xdotool(f"mousedown 3 mousemove {LEFT + 35} {TOP + 45} mouseup 3 click 5")
        self.expect("right 30 40 flags 2", "move 35 45 flags 2", "wheel -120")


if __name__ == "__main__":
    unittest.main()
