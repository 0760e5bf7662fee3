"""Runs "weft lab" as a user would. ImageMagick reads its pictures, and arithmetic says what they hold."""

import math
import os
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

WEFT = os.environ["WEFT_COMMAND"]
HEADLESS = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
ROOT = Path(__file__).resolve().parents[2]
FAILURE, USAGE = 1, 2
Picture = list[list[tuple[int, ...]]]


class LabTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def weft(self, line: str, status: int = 0) -> str:
        command = [WEFT, *line.split()]
        result = subprocess.run(command, cwd=self.folder, env=HEADLESS, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, f"{line}: {result.stderr}")
        if status == 0:
            self.assertEqual(result.stderr, "")
        return result.stderr if status else result.stdout

    def magick(self, line: str, data: bytes = b"") -> bytes:
        command = ["convert", *line.split()]
        return subprocess.run(command, cwd=self.folder, input=data, capture_output=True, check=True).stdout

    def grey(self, name: str, width: int, values: Sequence[int]) -> None:
        size = f"{width}x{len(values) // width}"
        self.magick(f"-size {size} -depth 8 gray:- -strip PNG24:{name}", bytes(values))

    def read(self, name: str) -> Picture:
        _, size, _, data = self.magick(f"{name} -strip -depth 8 ppm:-").split(b"\n", 3)
        width, height = map(int, size.split())
        pixels = [tuple(data[i : i + 3]) for i in range(0, len(data), 3)]
        return [pixels[y * width : (y + 1) * width] for y in range(height)]

    def draw(self, line: str) -> Picture:
        self.weft(f"lab {line} -o out.png")
        return self.read("out.png")

    def reds(self, line: str, row: int = 0) -> list[int]:
        return [pixel[0] for pixel in self.draw(f"--shape quad {line}")[row]]

    def assert_near(self, actual: Sequence[float], expected: Sequence[float], delta: float = 1) -> None:
        worst = max(abs(a - b) for a, b in zip(actual, expected, strict=True))
        self.assertLessEqual(worst, delta, (actual, expected))

    def test_a_quad_of_the_textures_size_is_the_texture_under_every_filter(self) -> None:
        self.grey("in.png", 4, range(0, 256, 16))
        for name in ("point", "bilinear", "trilinear", "anisotropic", "ripmap", "supersample --samples 1"):
            picture = self.draw(f"in.png --shape quad --size 4 --sides left --filter {name}")
            self.assertEqual(picture, self.read("in.png"), name)

    def test_address_modes_by_sampler_by_ripmap_and_in_the_address_view(self) -> None:
        self.grey("in.png", 2, [64, 191])
        modes = {
            "wrap": [64, 191, 64, 191, 64, 191],
            "mirror": [191, 64, 64, 191, 191, 64],
            "clamp": [64, 64, 64, 191, 191, 191],
            "border": [255, 255, 64, 191, 255, 255],
            "mirror-once": [191, 64, 64, 191, 191, 191],
        }
        for mode, row in modes.items():
            line = f"in.png --size 6 --uv-scale 3,1 --uv-offset -1,0 --address-u {mode} --border 1"
            self.assertEqual(self.reds(f"{line} --filter point/ripmap"), row * 2, mode)
            self.assertEqual(self.reds(f"{line} --view address"), row * 2, mode)

    def test_each_side_has_its_own_sampler(self) -> None:
        self.grey("in.png", 2, [0, 200])
        row = self.reds("in.png --size 4 --address clamp --mag-filter point/linear --filter trilinear")
        self.assertEqual(row, [0, 0, 200, 200, 0, 50, 150, 200])
        row = self.reds("in.png --size 4 --address clamp --filter bilinear --reduction minimum/maximum")
        self.assertEqual(row, [0, 0, 0, 200, 0, 200, 200, 200])
        row = self.reds("in.png --size 2 --filter point --reduction comparison --comparison less/greater")
        self.assertEqual(row, [0, 255, 255, 0])

    def test_a_transparent_border_shows_only_with_blending(self) -> None:
        line = "--size 2 --uv-offset 5 --address border --border 1,0,0,0/1,0,0,0.5 --background 0.2"
        self.assertEqual(self.reds(line), [255] * 4)
        self.assertEqual(self.reds(f"{line} --blend"), [51, 51, 153, 153])

    def test_the_value_transform_is_the_last_step(self) -> None:
        self.grey("in.png", 1, [100])
        self.assertEqual(self.reds("in.png --size 2 --gain 1.1 --lift 0.2"), [161] * 4)
        steps = self.draw("in.png --shape quad --size 2 --sides left --gain 1.1 --view steps")
        self.assert_near([pixel[0] for row in steps for pixel in row], [127.5, 127.5, 100, 110], 0.5)

    def test_srgb_is_filtered_in_linear_light(self) -> None:
        line = "--checks 256 --size 2"
        self.assert_near(self.reds(line), [127.5] * 4, 0.5)
        self.assert_near(self.reds(f"{line} --encoding srgb"), [255 * (1.055 * 0.5 ** (1 / 2.4) - 0.055)] * 4)
        self.assertEqual(self.reds(f"{line} --encoding srgb --view projection"), [64, 191] * 2)

    def test_level_colours_follow_the_scale_the_bias_and_the_clamps(self) -> None:
        line = "--shape quad --checks 1 --size 64 --view mips --filter trilinear"
        red, yellow, green, blue = (255, 0, 0), (255, 255, 0), (0, 255, 0), (0, 0, 255)
        row = self.draw(f"{line} --lod-bias 0/-2")[0]
        self.assertEqual((row[0], row[-1]), (yellow, red))
        row = self.draw(f"{line} --uv-scale 4 --min-lod 0/5 --max-lod 3/16")[0]
        self.assertEqual((row[0], row[-1]), (green, blue))

    def test_a_ripmap_and_supersampling_keep_stripes_that_mips_lose(self) -> None:
        self.grey("in.png", 4, [0, 200, 0, 200] * 16)
        row = self.reds("in.png --size 4 --filter trilinear/ripmap")
        self.assertEqual(row, [100] * 4 + [0, 200, 0, 200])
        row = self.reds("in.png --size 4 --uv-scale 2,1 --filter supersample --samples 2 --sides right")
        self.assertEqual(row, [100] * 4)

    def test_projections_give_the_uv_of_the_point_in_view(self) -> None:
        # The middle pixel looks at the centre from a yaw of 30 + 15 degrees and a pitch of 30.
        u = 0.5 + 45 / 360
        x, y = math.sqrt(0.5), math.tan(math.radians(30))
        cases = {
            "sphere": (u, 1 / 3),
            "sphere --projection spherical": (u, 1 / 3),
            "sphere --projection cylindrical": (u, 0.25),
            "cylinder": (u, (1 - y) / 2),
            "cylinder --projection planar": ((1 + x) / 2, (1 - y) / 2),
            "cube --projection spherical": (u, 1 / 3),
        }
        for shape, uv in cases.items():
            pixel = self.draw(f"--shape {shape} --yaw 15 --size 33 --sides left --view projection")[16][16]
            self.assert_near(pixel[:2], [255 * value for value in uv])

    def test_a_model_without_uvs_is_projected_with_no_seam(self) -> None:
        (self.folder / "m.obj").write_text(
            "v -1 -1 -1\nv 2 -1 -1\nv 2 1 -1\nv -1 1 -1\nv 0 0 1\nf 1 2 3 4\nf 1 5 5\n"
        )
        self.assertIn("has no UVs", self.weft("lab --model m.obj -o out.png", FAILURE))
        # A triangle that ran the long way round would fall to a small level, which is not red.
        for what in ("--model m.obj", "--shape cube"):
            line = f"{what} --yaw 150 --pitch -30 --zoom 3 --size 64 --checks 1 --checker-size 16 --view mips"
            picture = self.draw(f"{line} --projection cylindrical")
            self.assertEqual({pixel for row in picture[24:40] for pixel in row}, {(255, 0, 0)})

    def test_the_camera_slides_half_a_unit_in_five_seconds(self) -> None:
        row = self.reds("--size 4 --sides left --view projection --background 0 --motion slide --time 5")
        self.assert_near(row, [255 * 3 / 8, 255 * 5 / 8, 255 * 7 / 8, 0])

    def test_measuring_gives_memory_and_error(self) -> None:
        lines = self.weft("lab --size 96 --filter supersample/point --samples 16 --measure").splitlines()
        memory = {line.split()[0]: int(line.split()[1]) for line in lines[1:]}
        error = {line.split()[0]: float(line.split()[3]) for line in lines[1:]}
        self.assertEqual(memory["bilinear"], 4 * 256 * 256)
        self.assertEqual(memory["trilinear"], 4 * (4**9 - 1) // 3)
        self.assertEqual(memory["ripmap"], 4 * 511 * 511)
        self.assertEqual(error["left"], 0)
        self.assertTrue(error["anisotropic"] < error["trilinear"] < error["point"], error)
        self.assertLess(error["ripmap"], error["trilinear"])
        picture = self.draw("--size 96 --filter supersample/point --samples 16")
        squares = [(row[x][c] - row[96 + x][c]) ** 2 for row in picture for x in range(96) for c in range(3)]
        self.assertAlmostEqual(error["right"], math.sqrt(sum(squares) / len(squares)), delta=0.05)

    def test_the_window_shows_the_picture_and_leaves_its_command_line(self) -> None:
        self.grey("in.png", 1, [100])
        flags = "--size 40,30 --shape quad --lod-bias 0/-1.5 --gain 1.1 --blend in.png"
        self.assertEqual(
            self.weft(f"run --frames 3 --save window.png -- {WEFT} lab {flags}"), f"weft lab {flags}\n"
        )
        self.assertEqual(sum(row.count((110, 110, 110)) >= 60 for row in self.read("window.png")), 30)

    def test_a_pixel_is_explained_with_its_own_sides_settings(self) -> None:
        # Four texels to a pixel is level 2.
        self.grey("in.png", 32, [51] * 1024)
        line = "lab in.png --shape quad --size 8 --filter trilinear --lod-bias 0/-1 --blend --explain"
        for pixel, level in (("3,4", 2), ("11,4", 1)):
            text = self.weft(f"{line} {pixel}")
            self.assertIn("is (0.2, 0.2, 0.2, 1)", text)
            self.assertIn(f"at level of detail {level}.\n", text)

    def test_the_debug_layer_has_nothing_to_say(self) -> None:
        self.weft(
            f"run --debug --strict --frames 2 -- {WEFT} lab --size 16 --view steps --filter point/ripmap"
        )

    def test_the_guides_pictures_are_what_its_commands_make(self) -> None:
        subprocess.run([ROOT / "scripts/texturing_pictures.sh", WEFT, self.folder], check=True)
        published = sorted((ROOT / "docs/images").glob("texturing-*.png"))
        self.assertEqual([path.name for path in published], sorted(os.listdir(self.folder)))
        for path in published:
            (self.folder / "published.png").write_bytes(path.read_bytes())
            self.weft(f"compare -t 2 published.png {path.name}")

    def test_a_full_disk_is_a_failure(self) -> None:
        (self.folder / "full.png").symlink_to("/dev/full")
        for line in (
            "lab --size 2 -o full.png",
            f"run --frames 1 --save full.png -- {WEFT} lab --size 2",
            f"explain --pixel 0,0 --html full.png -- {WEFT} lab --size 2 -o out.png",
        ):
            self.assertIn("'full.png': No space", self.weft(line, FAILURE))
        for flag in ("--measure", "--explain=0,0"):
            with open("/dev/full", "w") as full:
                command = [WEFT, "lab", "--size=2", flag]
                result = subprocess.run(command, env=HEADLESS, stdout=full, stderr=subprocess.PIPE, text=True)
            self.assertEqual(result.returncode, FAILURE, flag)
            self.assertIn("standard output: No space", result.stderr)

    def test_mistakes_are_named(self) -> None:
        self.grey("in.png", 1, [100])
        for line, status, words in (
            ("--filter cubic", USAGE, "point, bilinear"),
            ("--lod-bias 0/1/2", USAGE, "LEFT/RIGHT"),
            ("--anisotropy 17", USAGE, "from 1 to 16"),
            ("--border 1,0", USAGE, "1 or 4 numbers"),
            ("--gain nan", USAGE, "--gain"),
            ("--size 8 --explain 16,0", USAGE, "16x8"),
            ("-o out.txt", USAGE, "must end in"),
            ("missing.png -o out.png", FAILURE, "missing.png"),
            ("--model in.png -o out.png", FAILURE, "Cannot read the model 'in.png'"),
            ("--min-lod 3 --max-lod 1", USAGE, "--max-lod"),
            ("--checks 9 --checker-size 8 -o out.png", USAGE, "--checker-size"),
            ("in.png", FAILURE, "no display"),
        ):
            self.assertIn(words, self.weft(f"lab {line}", status))
        self.assertFalse((self.folder / "out.png").exists())


if __name__ == "__main__":
    unittest.main()
