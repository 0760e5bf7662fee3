"""Tests the rules by which the runner finds and judges functions. Needs neither Wine nor the network."""

import signal
import sys
import unittest

import run
import suite


class Judging(unittest.TestCase):
    def test_verdicts(self) -> None:
        cases = [
            (0, "weft: A message.\nbroken 7: Accepted.\ndone 5 0\n", "passes"),
            (1, "fail 9: Wrong.\ndone 5 1\n", "fails"),
            (1, "skip 3: No device.\nfail 9: Wrong.\ndone 5 1\n", "fails"),
            (0, "skip 3: No device.\ndone 5 0\n", "skips"),
            (0, "skip 3: It does not implement ID3D10Buffer.\ndone 5 0\n", "passes"),
            (0, "done 0 0\n", "skips"),
            (0, "note 3: Left early.\n", "crashes"),
            (-signal.SIGSEGV, "done 5 0\n", "crashes"),
        ]
        for status, output, verdict in cases:
            with self.subTest(output):
                self.assertEqual(run.judge(status, output).verdict, verdict)

    def test_a_function_that_does_not_end_is_stopped(self) -> None:
        command = [sys.executable, "-c", "import signal; signal.pause()"]
        self.assertEqual(run.run_function(command, 0.1).verdict, "hangs")


class Finding(unittest.TestCase):
    def test_each_way_to_start_a_function_is_found(self) -> None:
        statements = {"one": "queue_once(test_one);", "two": "queue_range(A, B,\n  test_two);"}
        statements["three"] = "test_three();"
        body = "".join(f"    {statement}\n" for statement in ["prepare();", *statements.values()])
        self.assertEqual(suite.find_functions(f"    test_helper();\nSTART_TEST(x)\n{{\n{body}}}"), statements)

    def test_patterns_keep_the_order_and_must_match(self) -> None:
        self.assertEqual(run.choose(["ab", "b", "ac"], ["test_b", "a*"]), ["ab", "b", "ac"])
        with self.assertRaises(SystemExit):
            run.choose(["ab"], ["a"])


if __name__ == "__main__":
    unittest.main()
