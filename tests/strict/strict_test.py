"""Runs "weft run --debug" and "--strict" as a user would."""

import os
import subprocess
import unittest

WEFT, PROGRAM = os.environ["WEFT_COMMAND"], os.environ["WEFT_PROGRAM"]


class StrictTest(unittest.TestCase):
    def weft(self, options: str, steps: str, status: int) -> str:
        command = [WEFT, "run", *options.split(), "--", PROGRAM, *steps.split()]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.assertEqual(result.returncode, status, f"{command}: {result.stderr}")
        return result.stderr

    def test_a_correct_program_passes_in_silence(self) -> None:
        self.assertEqual(self.weft("--debug --strict", "", 0), "")

    def test_a_refusal_is_printed_once_and_has_its_identifier_only_with_the_layer(self) -> None:
        plain, checked = self.weft("", "draw", 0), self.weft("--debug", "draw draw", 0)
        self.assertEqual(checked, plain.strip() + " [error #341: DEVICE_DRAW_VERTEX_SHADER_NOT_SET]\n")

    def test_an_error_fails_the_run_however_the_program_ends(self) -> None:
        self.assertIn("found an error in Draw", self.weft("--debug --strict", "draw", 1))
        self.weft("--strict", "draw quit", 1)
        self.weft("--strict", "draw fail", 7)

    def test_live_objects_are_named_at_exit_and_are_no_error(self) -> None:
        self.assertEqual(self.weft("", "leak", 0), "")
        printed = self.weft("--debug --strict", "leak", 0)
        self.assertRegex(printed, r"'Forgotten'.*LIVE_BUFFER.*\n.*LIVE_DEVICE")


if __name__ == "__main__":
    unittest.main()
