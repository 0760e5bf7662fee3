"""Runs "weft explain" on explained_program.cpp, from whose first lines the expected values follow."""

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

WEFT, PROGRAM = os.environ["WEFT_COMMAND"], os.environ["WEFT_PROGRAM"]
FAILURE, USAGE, NOT_FOUND = 1, 2, 127
ANISOTROPIC, WRAP, SRGB, UINT = 0x55, 1, 29, 30
MARKUP = "</title><script>document.title='run'</script><img src=x onerror=alert(1)>&amp;\""


def values_of(key: str, value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        if key in value:
            yield value[key]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from values_of(key, item)


def covering(report: Any) -> Any:
    (primitive,) = (one for one in report["draws"][-1]["primitives"] if one["fate"] != "missed")
    return primitive


class ExplainCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.temporary = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.errors = ""

    def tearDown(self) -> None:
        self.assertEqual(list(self.temporary.iterdir()), [])

    def explain(self, options: str, words: Sequence[str], status: int = 0) -> str:
        pixel = [] if "--pixel" in options else ["--pixel", "10,20"]
        command = [WEFT, "explain", *pixel, *options.split(), "--", *words]
        environment = os.environ | {"TMPDIR": str(self.temporary)}
        result = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120
        )
        self.assertEqual(result.returncode, status, f"{command}: {result.stdout} {result.stderr}")
        self.errors = result.stderr
        return result.stdout

    def text(self, options: str = "", status: int = 0, **settings: object) -> str:
        return self.explain(
            options, [PROGRAM, *(f"{name}={value}" for name, value in settings.items())], status
        )

    def report(self, options: str = "", status: int = 0, **settings: object) -> Any:
        return json.loads(self.text(f"--json {options}", status, **settings))

    def assert_near(self, actual: Sequence[float], expected: Sequence[float], delta: float = 1e-4) -> None:
        self.assertEqual(len(actual), len(expected))
        for one, other in zip(actual, expected, strict=True):
            self.assertAlmostEqual(one, other, delta=delta, msg=f"{actual} is not {expected}")


class StoryTest(ExplainCase):
    def test_both_apis_with_and_without_a_swap_chain(self) -> None:
        u, v = 10.5 / 32, 20.5 / 32
        for api, chain in ((11, 0), (11, 1), (12, 0), (12, 1)):
            with self.subTest(api=api, chain=chain):
                report = self.report(api=api, chain=chain)
                self.assertEqual(self.errors, "The program's own output.\n")
                self.assertEqual(report["target"]["presented"], bool(chain))
                self.assertEqual([step["kind"] for step in report["history"]], ["clear", "draw"])
                primitive = covering(report)
                self.assertEqual([vertex["index"] for vertex in primitive["vertices"]], [0, 1, 2])
                self.assert_near(primitive["barycentrics"]["perspective"], [1 - u - v, u, v])
                (sample,) = primitive["samples"]
                self.assertEqual((sample["line"], sample["view"]["name"]), (6, "ramps"))
                self.assertEqual(sample["source"], "float4 color = ramps.Sample(rampSampler, pixel.uv);")
                self.assert_near(sample["uv"], [u, v])
                self.assert_near(sample["ddx"], [1 / 32, 0])
                self.assertEqual(list(values_of("lod", report)), [1])
                self.assertEqual(report["stored"]["bytes"], bytes([40, 80, 32, 255]).hex())
                self.assertTrue(report["history"][-1]["matches"])
                self.assertEqual((report["advice"], report["problem"]), ([], None))

    def test_a_bias_blends_two_levels(self) -> None:
        (sample,) = covering(self.report(bias=0.5))["samples"]
        self.assert_near([sample["lod_computed"], sample["lod"]], [1, 1.5])
        # On level 2 the sample is at (5.25, 10.25), a quarter of a texel before a centre.
        weights = {
            (texel["level"], texel["x"], texel["y"]): texel["weight"] * 32 for texel in sample["texels"]
        }
        self.assertEqual(weights, {(1, 10, 20): 16, (2, 4, 9): 1, (2, 5, 9): 3, (2, 4, 10): 3, (2, 5, 10): 9})
        self.assert_near(sample["result"], [29.5 / 255, 59.5 / 255, 48 / 255, 1])

    def test_the_frame_is_chosen(self) -> None:
        for api in (11, 12):
            report = self.report("--frame 4", api=api, chain=1, frames=6)
            self.assertEqual(list(values_of("lod", report)), [3])

    def test_the_first_line_is_the_answer(self) -> None:
        cases: list[tuple[dict[str, object], str]] = [
            ({}, 'from the texture "ramps" in t0 at level of detail 1.'),
            ({"cull": 2}, "triangle 0 of draw 1 was culled as front-facing"),
            ({"depth": 0.25}, "failed the depth test"),
            ({"depth": 1, "draws": 2}, "later, triangle 0 of draw 2 failed the depth test"),
            ({"z": -0.5}, "clipped by the near plane"),
            ({"code": "clip(color.r - 0.5);"}, "discarded by the pixel shader"),
            ({"filled": 0}, "no texture is bound"),
            ({"draws": 0}, "is (0, 0, 1, 1), as the clear left it: no draw came near it."),
        ]
        for settings, answer in cases:
            with self.subTest(settings=settings):
                self.assertIn(answer, self.text("", 0, **settings).splitlines()[0])

    def test_a_view_of_the_wrong_type_is_the_answer(self) -> None:
        self.assertEqual(covering(self.report(texture=UINT))["samples"][0]["view"]["mismatch"], "type")
        self.assertIn("not of the type that the shader declares", self.text(texture=UINT).splitlines()[0])
        self.assertNotIn("mismatch", covering(self.report())["samples"][0]["view"])

    def test_a_load_out_of_range_is_explained(self) -> None:
        self.assertIn("outside the view", self.text(code="color += ramps.Load(int3(999, 3, 0));"))

    def test_a_blend_is_worked_out(self) -> None:
        report = self.report(blend=1, code="color.a = 0.25;")
        self.assert_near(report["stored"]["value"][:3], [10 / 255, 20 / 255, 0.75 + 8 / 255], 0.6 / 255)
        self.assertIn("source * src_alpha + destination * inv_src_alpha", self.text(blend=1))

    def test_a_target_is_chosen_by_name_or_number(self) -> None:
        self.assertEqual(self.report("--pixel 3,3", second=1)["target"]["name"], "second")
        self.assertTrue(self.report("--pixel 3,3", second=1, chain=1)["target"]["presented"])
        for choice in ("first", "1"):
            report = self.report(f"--target {choice}", second=1)
            self.assertEqual(report["stored"]["bytes"], bytes([40, 80, 32, 255]).hex())
        self.assertEqual(self.report("--target depth", depth=1)["stored"]["value"][0], 0.5)
        self.assertIn('2: "second", 16x16', self.text("--target third", FAILURE, second=1))

    def test_a_resolve_is_followed_to_its_source(self) -> None:
        report = self.report("--pixel 4,8", chain=1, resolve=1)
        self.assertEqual([step["kind"] for step in report["history"]], ["clear", "draw", "resolve"])
        self.assertEqual(report["stored"]["bytes"], bytes([16, 32, 32, 255]).hex())
        self.assertIn("triangle 0 of draw 1 drew it", report["summary"])

    def test_names_cannot_command_the_terminal(self) -> None:
        name = "a\x1b[2J\n\x9b\u202eb"
        self.assertIn(r"a\u001b[2J\u000a\u009b\u202eb", self.text(name=name))
        self.assertIn(name, values_of("name", self.report(name=name)))


class EndingTest(ExplainCase):
    def test_what_was_learned_outlives_the_program(self) -> None:
        for api, chain in ((11, 0), (11, 1), (12, 0), (12, 1)):
            for end, status, number in (("crash", 128 + signal.SIGKILL, signal.SIGKILL), ("exit", 3, None)):
                with self.subTest(api=api, chain=chain, end=end):
                    report = self.report(api=api, chain=chain, end=end)
                    self.assertEqual(
                        (report["ending"]["status"], report["ending"]["signal"]), (status, number)
                    )
                    self.assertEqual(list(values_of("lod", report)), [1])
                    self.assertEqual(report["stored"]["bytes"], bytes([40, 80, 32, 255]).hex())

    def test_a_cut_off_record_is_left_out(self) -> None:
        script = """"$0"; printf '{"event":"dr' >> "${WEFT_INSPECT#*,*,*,}/trace.jsonl" """
        report = json.loads(self.explain("--json", ["sh", "-c", script, PROGRAM]))
        self.assertEqual(list(values_of("lod", report)), [1])
        self.assertIn("1 record cut off", report["notes"][0])

    def test_a_program_that_will_not_close_is_stopped(self) -> None:
        report = self.report(chain=1, frames=10**9)
        self.assertTrue(report["ending"]["stopped"])
        self.assertEqual(list(values_of("lod", report)), [1])

    def test_nothing_to_explain(self) -> None:
        self.assertIn("X runs from 0 to 31", self.text("--pixel 32,0", FAILURE))
        self.assertIn("Frame 9 never came", self.text("--frame 9", FAILURE, chain=1, frames=3))
        self.assertEqual(self.report("--frame 2", FAILURE)["problem"], "no_frame")
        self.assertEqual(self.report("", FAILURE, frames=0)["problem"], "no_drawing")
        self.assertIn("made no Direct3D device", self.explain("", ["true"], FAILURE))
        self.explain("", ["./absent"], NOT_FOUND)
        self.assertIn("weft explain: Cannot run './absent'", self.errors)

    def test_a_wrong_command_line_runs_nothing(self) -> None:
        for options in ("--pixel 3", "--pixel 3,", "--pixel=-1,2", "--pixel 1,2,3", "--frame 0"):
            self.assertEqual(self.text(options, USAGE), "")
        self.text("--html absent/page.html", FAILURE)
        self.assertNotIn("own output", self.errors)


class AdviceTest(ExplainCase):
    def check(self, expected: list[str], options: str = "", **settings: object) -> None:
        for api in (11, 12):
            with self.subTest(api=api, settings=settings):
                advice = self.report(options, 0, api=api, **settings)["advice"]
                self.assertEqual([one["id"] for one in advice], expected)

    def test_no_mips(self) -> None:
        self.check(["no_mips"], mips=1)
        self.check([], mips=1, u=0.5, v=0.5)

    def test_max_lod(self) -> None:
        self.check(["max_lod_zero"], maxlod=0)
        self.check([], maxlod=0, u=0.25, v=0.25)

    def test_empty_mips(self) -> None:
        self.check(["empty_mips"], filled=1)
        self.check([], filled=6)

    def test_grazing_angle(self) -> None:
        self.check(["grazing_angle"], v=8)
        self.check([], v=8, filter=ANISOTROPIC)

    def test_half_texel(self) -> None:
        self.check(["half_texel"], u=0.5, v=0.5, shift=0.5 / 64)
        self.check([], u=0.5, v=0.5, shift=1 / 64)

    def test_bleeding(self) -> None:
        self.check(["wrap_bleeding"], "--pixel 0,20", address=WRAP, bias=1)
        self.check([], "--pixel 0,20", bias=1)
        # The same texels, where the quad goes on across the edge.
        self.check([], "--pixel 16,4", address=WRAP, bias=1, shift=-0.5)

    def test_srgb(self) -> None:
        self.check(["not_srgb"], target=SRGB)
        self.check([], target=SRGB, texture=SRGB)
        self.check([], target=SRGB, code="color = pow(color, 2.2);")


class Page(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.elements: list[tuple[str, dict[str, str | None]]] = []
        self.words = ""
        self.feed(source)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.words += data


class PageTest(ExplainCase):
    def write_page(self) -> Path:
        self.text("--html page.html", name=MARKUP, comment=MARKUP, bias=0.5)
        return self.folder / "page.html"

    def check_page(self, source: str) -> None:
        page = Page(source)
        self.assertIn(f'the texture "{MARKUP}"', page.words)
        self.assertIn(
            f"quad.hlsl:6: float4 color = ramps.Sample(rampSampler, pixel.uv);// {MARKUP}", page.words
        )
        self.assertFalse({"script", "img", "link"} & {tag for tag, _ in page.elements})
        for _, attributes in page.elements:
            self.assertRegex(attributes.get("href") or "#", "^(#|data:image/png;base64,)")
        # Five taps, each in the chain and in a close-up.
        self.assertEqual(sum(attributes.get("class") == "tap" for _, attributes in page.elements), 10)

    def test_the_page_holds_the_frame_and_every_level(self) -> None:
        source = self.write_page().read_text()
        self.check_page(source)
        pictures = [base64.b64decode(text) for text in re.findall(r'base64,([^"]*)', source)]
        widths = [int.from_bytes(picture[16:20], "big") for picture in pictures]
        self.assertEqual(widths, [32, 64, 32, 16, 8, 4, 2, 1])

    def test_chromium_shows_it(self) -> None:
        chromium = shutil.which("chromium")
        if not chromium:
            self.skipTest("Chromium is not installed")
        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
        flags += " --disable-component-update --disable-sync --window-size=1100,1900 --dump-dom"
        flags += " --no-sandbox" if os.geteuid() == 0 else ""
        shot = self.folder / "shot.png"
        places = [
            f"--user-data-dir={self.folder}/profile",
            f"--screenshot={shot}",
            self.write_page().as_uri(),
        ]
        result = subprocess.run(
            [chromium, *flags.split(), *places], capture_output=True, text=True, check=True, timeout=300
        )
        self.check_page(result.stdout)
        pixels = subprocess.run(
            ["convert", shot, "-depth", "8", "rgb:-"], capture_output=True, check=True
        ).stdout
        # Only level 0's picture has the colour of its last texel, and only a footprint is this yellow.
        self.assertTrue(bytes([252, 252, 0]) * 2 in pixels)
        self.assertTrue(bytes([0xFF, 0xE1, 0x35]) * 20 in pixels)


if __name__ == "__main__":
    unittest.main(verbosity=2)
