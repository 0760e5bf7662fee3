"""Runs the program WEFT_COMMAND as a user would, and has ImageMagick read what it writes."""

import csv
import ctypes
import json
import math
import os
import random
import resource
import signal
import struct
import subprocess
import tempfile
import time
import unittest
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

WEFT = os.environ["WEFT_COMMAND"]
SHARED = Path(os.environ.get("WEFT_SHARED", Path(__file__).resolve().parents[2] / "shared"))
FAILURE, USAGE = 1, 2

# DXGI's numbers.
RGBA32F, RGBA8, RGBA8_SRGB, RGBA8_UINT, RGBA8_SNORM, R32F, R16_UINT, R8 = 2, 28, 29, 30, 31, 41, 57, 61
BC1 = 71
CHECKERS = [(204, 204, 204), (153, 153, 153)]
SANITIZED = any(name in Path(WEFT).read_bytes() for name in (b"__asan_init", b"__tsan_init"))
SHADER = b"float4 main(float4 x : A) : SV_Target { return %s; }" % (b"sin(" * 60 + b"x" + b")" * 60)
# Each writes over 1000 bytes to the file whose name follows.
WRITERS = (
    "texture convert noise.dds -o",
    "texture sheet noise.dds -o",
    "compare noise.dds in.dds --diff",
    "compile -T ps_5_0 in.hlsl -Fo",
)


def dds(
    dxgi: int, size: Sequence[int], data: bytes, mips: int = 1, items: int = 1, cube: bool = False
) -> bytes:
    """A file with a DX10 header. `size` has as many edges as the texture has dimensions."""
    width, height, depth = (*size, 1, 1)[:3]
    flags = 0x21007 | (0x800000 if len(size) == 3 else 0)
    header = struct.pack("<4s7I44x", b"DDS ", 124, flags, height, width, 0, depth, mips)
    header += struct.pack("<2I4s20xI16x", 32, 4, b"DX10", 0x1000)
    return header + struct.pack("<5I", dxgi, len(size) + 1, 4 * cube, items, 0) + data


def floats(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}f", *values)


def to_srgb(linear: float) -> float:
    return 1.055 * math.pow(linear, 1 / 2.4) - 0.055


def tolerance(row: dict[str, str], expected: Sequence[float]) -> float:
    """As the README of the shared textures suggests."""
    name, dxgi = row["file"].lower(), row["dxgi_format"]
    if name.endswith((".jpg", ".jpeg")):
        return 4 / 255
    if name.endswith(".hdr"):
        return max(expected) / 256 + 1e-5
    if any(f"_BC{n}_" in dxgi for n in "123"):
        return 2 / 255
    if any(f"_BC{n}_" in dxgi for n in "45") or name.endswith(".bmp"):
        return 1 / 255
    return 1e-5 * max(1.0, max(expected), -min(expected))


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def weft(self, line: str, *more: str | Path, status: int = 0, **options: Any) -> tuple[str, str]:
        command = [WEFT, *line.split(), *map(str, more)]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)
        self.assertEqual(result.returncode, status, f"{command}: {result.stderr}")
        return result.stdout, result.stderr

    def convert(self, line: str) -> str:
        return self.weft(f"texture convert {line}")[1]

    def info(self, name: str | Path) -> Any:
        return json.loads(self.weft("texture info --json", name)[0])

    def magick(self, line: str, data: bytes = b"") -> bytes:
        command = ["convert", *line.split()]
        return subprocess.run(command, cwd=self.folder, input=data, capture_output=True, check=True).stdout

    def write(self, name: str, data: bytes) -> None:
        (self.folder / name).write_bytes(data)

    def picture(self, name: str, width: int, rgba: Iterable[int]) -> None:
        """Writes a PNG that says nothing of its colour space."""
        data = bytes(rgba)
        self.magick(f"-size {width}x{len(data) // 4 // width} -depth 8 rgba:- -strip PNG32:{name}", data)

    def pixels(self, name: str) -> list[int]:
        return list(self.magick(f"{name} -depth 8 rgba:-"))

    def texels(self, name: str) -> bytes:
        data = (self.folder / name).read_bytes()
        return data[148 if data[84:88] == b"DX10" else 128 :]

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def assert_near(self, actual: Sequence[float], expected: Sequence[float], delta: float) -> None:
        self.assertEqual(len(actual), len(expected))
        worst = max(abs(a - b) for a, b in zip(actual, expected, strict=True))
        self.assertLessEqual(worst, delta, f"{list(actual[:16])} is not {list(expected[:16])}")

    def assert_info(self, name: str, **expected: str | int) -> None:
        info = self.info(name)
        self.assertEqual({key: info[key] for key in expected}, expected)

    def assert_refused(self, line: str, status: int, words: str, **options: Any) -> None:
        before = self.files()
        output, errors = self.weft(line, status=status, **options)
        self.assertEqual(output, "")
        self.assertIn(words, errors)
        self.assertEqual(self.files(), before)


class HelpTest(CommandTest):
    def test_help_leads_to_every_command_and_fits_a_terminal(self) -> None:
        overview = self.weft("--help")[0]
        for name in ("info", "texture info", "texture convert", "texture sheet", "run", "compare"):
            self.assertIn(name, overview)
            text = self.weft(f"{name} --help")[0]
            self.assertIn("Examples:", text)
            self.assertEqual(self.weft(f"help {name}")[0], text)
            self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_every_format_in_the_help_can_be_written(self) -> None:
        self.picture("in.png", 4, [255, 255, 255, 255] * 16)
        names = self.weft("texture convert -h")[0].split("without DXGI_FORMAT_:")[1].split()
        self.assertIn("BC6H_SF16", names)
        for name in names:
            with self.subTest(name):
                self.convert(f"in.png -o out.dds --mips -f {name.lower()}")
                self.assert_info("out.dds", dxgi_format=f"DXGI_FORMAT_{name}", mip_levels=3)
                red, _, _, alpha = self.info("out.dds")["last_mean_rgba"]
                if "INT" not in name:
                    self.assert_near([alpha if name == "A8_UNORM" else red], [1], 0.01)

    def test_version(self) -> None:
        self.assertRegex(self.weft("--version")[0], r"^weft \d+\.\d+\.\d+\n$")


class InfoTest(CommandTest):
    @unittest.skipUnless((SHARED / "textures").is_dir(), f"{SHARED}/textures is absent; set WEFT_SHARED")
    def test_shared_textures(self) -> None:
        with (SHARED / "textures/expected.tsv").open() as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row["file"]):
                info = self.info(SHARED / "textures" / row["file"])
                keys = ["dimension", "width", "height", "depth", "array_size", "mip_levels"]
                for key in keys + ["dxgi_format"] * row["file"].lower().endswith(".dds"):
                    self.assertEqual(str(info[key]), row[key], key)
                for key in ("mean_rgba", "last_mean_rgba"):
                    expected = [float(value) for value in row[key].split(",")]
                    self.assert_near(info[key], expected, tolerance(row, expected))

    def test_cube_array(self) -> None:
        data = b"".join(bytes([10 * item] * 4 + [item]) for item in range(1, 13))
        self.write("in.dds", dds(R8, (2, 2), data, mips=2, items=2, cube=True))
        self.assert_info("in.dds", dimension="cube", array_size=12, mip_levels=2, texel_bytes=60)
        self.assert_near(self.info("in.dds")["mean_rgba"], [10 / 255, 0, 0, 1], 1e-6)
        self.assert_near(self.info("in.dds")["last_mean_rgba"], [12 / 255, 0, 0, 1], 1e-6)
        self.assertIn("DXGI_FORMAT_R8_UNORM", self.weft("texture info in.dds")[0])

    def test_a_mean_that_is_no_number_is_null(self) -> None:
        self.write("in.dds", dds(RGBA32F, (1,), floats(math.nan, math.inf, -2, 1)))
        self.assertEqual(self.info("in.dds")["mean_rgba"], [None, None, -2, 1])

    def test_odd_names(self) -> None:
        for name in ("тек стура.dds", "-dash.dds", "[a,b]", "lying.png"):
            self.write(name, dds(R8, (3,), bytes(3)))
            self.assertIn('"width": 3', self.weft("texture info --json --", name)[0])
            self.weft("texture convert -o out.dds --", name)


class ConvertTest(CommandTest):
    GRADIENT = [v for y in range(16) for x in range(16) for v in (8 * (x + y), 4 * (x + y), 60, 255)]

    def test_imagemagick_reads_each_kind(self) -> None:
        self.picture("in.png", 16, self.GRADIENT)
        kinds = {"png": 0, "TGA": 0, "bmp": 0, "tif": 0, "gif": 8, "jpg": 12, "dds -f bgra8": 0}
        for kind, delta in {**kinds, "dds -f bc1": 14, "dds -f dxt3": 14, "dds -f BC3_UNORM": 14}.items():
            with self.subTest(kind):
                self.convert(f"in.png -o out.{kind}")
                # ImageMagick 6 reports a TGA's origin but leaves the turning to its user.
                self.assert_near(self.pixels(f"out.{kind.split()[0]} -auto-orient"), self.GRADIENT, delta)

    def test_each_encoder_comes_back_as_png(self) -> None:
        self.picture("in.png", 16, self.GRADIENT)
        for name, delta in (("bc7", 4), ("bc7_srgb", 4), ("bc6h", 16), ("rgba16f", 0), ("rgba32f", 0)):
            with self.subTest(name):
                self.convert(f"in.png -o out.dds -f {name} --mips")
                self.convert("out.dds -o out.png")
                self.assert_near(self.pixels("out.png"), self.GRADIENT, delta)

    def test_format_names(self) -> None:
        self.picture("in.png", 4, [0] * 64)
        self.write("srgb.dds", dds(RGBA8_SRGB, (4, 4), bytes(64)))
        for line, name in {
            "in.png -f Dxgi_Format_bc5_snorm": "BC5_SNORM",
            "in.png -f BC7": "BC7_UNORM",
            "in.png -f bc7 --srgb": "BC7_UNORM_SRGB",
            "in.png -f BC7_UNORM --srgb": "BC7_UNORM",
            "in.png --srgb": "R8G8B8A8_UNORM_SRGB",
            "srgb.dds -f bc1": "BC1_UNORM_SRGB",
            "srgb.dds -f bc1 --linear": "BC1_UNORM",
        }.items():
            with self.subTest(line):
                self.convert(f"{line} -o out.dds")
                self.assert_info("out.dds", dxgi_format=f"DXGI_FORMAT_{name}")

    def test_srgb_mips_are_filtered_in_linear_light(self) -> None:
        self.picture("in.png", 2, [0, 0, 0, 255, 240, 240, 240, 255])
        half = round(255 * to_srgb(((240 / 255 + 0.055) / 1.055) ** 2.4 / 2))
        for flags, grey in (("", 120), ("--srgb", half), ("-f R8G8B8A8_UNORM_SRGB", half)):
            self.convert(f"in.png -o out.dds --mips {flags}")
            self.assertEqual(list(self.texels("out.dds")[::4]), [0, 240, grey], flags)

    def test_mips_of_odd_sizes_count_every_texel(self) -> None:
        self.write("in.dds", dds(R32F, (5, 1), floats(0, 0, 10, 0, 20)))
        self.convert("in.dds -o out.dds --mips")
        self.assert_near(struct.unpack("<8f", self.texels("out.dds"))[5:], [2, 10, 6], 1e-5)
        self.convert("out.dds -o two.dds --mip-levels 2")
        self.assert_info("two.dds", mip_levels=2)
        self.convert("out.dds -o one.dds --mip-levels 1")
        self.assertEqual(self.texels("one.dds"), self.texels("in.dds"))

    def test_new_mips_keep_compressed_blocks(self) -> None:
        blocks = random.Random(1).randbytes(32)
        self.write("in.dds", dds(BC1, (8, 8), blocks))
        self.convert("in.dds -o out.dds --mips")
        self.assertEqual(self.texels("out.dds")[:32], blocks)
        self.assert_info("out.dds", mip_levels=4)

    def test_transparent_colour_does_not_bleed_unless_alpha_is_data(self) -> None:
        self.picture("in.png", 2, [200, 0, 0, 254, 0, 100, 0, 0])
        for flags, expected in (("", [200, 0, 0, 127]), ("--separate-alpha", [100, 50, 0, 127])):
            self.convert(f"in.png -o out.png --resize 1x1 --filter box {flags}")
            self.assertEqual(self.pixels("out.png"), expected)

    def test_floats_are_linear(self) -> None:
        self.write("in.dds", dds(RGBA32F, (1, 1), floats(0.2, 4, -1, 1)))
        self.convert("in.dds -o out.png")
        self.assertEqual(self.pixels("out.png"), [51, 255, 0, 255])
        self.convert("in.dds -o out.png --srgb")
        self.assertEqual(self.pixels("out.png"), [round(255 * to_srgb(0.2)), 255, 0, 255])
        self.convert("out.png -o out.dds -f rgba32f")
        self.assert_near(struct.unpack("<4f", self.texels("out.dds")), [0.2, 1, 0, 1], 0.003)
        self.convert("in.dds -o out.hdr")
        self.assert_near(self.info("out.hdr")["mean_rgba"], [0.2, 4, 0, 1], 1 / 32)

    def test_signed_and_integer_ranges(self) -> None:
        self.picture("in.png", 1, [0, 255, 51, 255])
        for name, stored in (("SNORM", [-127, 127, -76, 127]), ("SINT", [-128, 127, -77, 127])):
            self.convert(f"in.png -o out.dds -f R8G8B8A8_{name}")
            self.assertEqual(list(struct.unpack("4b", self.texels("out.dds"))), stored)
            self.convert("out.dds -o out.png")
            self.assertEqual(self.pixels("out.png"), [0, 255, 51, 255])
        self.write("in.dds", dds(R16_UINT, (2, 1), struct.pack("<2H", 1234, 65535)))
        self.convert("in.dds -o out.png")
        self.assertEqual(self.magick("out.png -depth 16 -endian LSB gray:-"), self.texels("in.dds"))

    def test_grey_pictures_stay_grey(self) -> None:
        self.magick("-size 1x1 -depth 8 gray:- -strip -define png:color-type=0 in.png", b"\x50")
        self.convert("in.png -o out.dds -f rgba8")
        self.assertEqual(list(self.texels("out.dds")), [80, 80, 80, 255])

    def test_resize(self) -> None:
        self.write("in.dds", dds(R8, (4, 2), bytes([0, 20, 100, 100, 40, 60, 200, 200])))
        self.convert("in.dds -o out.dds --resize 50% --filter box")
        self.assertEqual(list(self.texels("out.dds")), [30, 150])
        for size, width, height in (("7x3", 7, 3), ("12x", 12, 6), ("x5", 10, 5), ("1%", 1, 1)):
            self.convert(f"in.dds -o out.dds --resize {size}")
            self.assert_info("out.dds", width=width, height=height, mip_levels=1)
        self.write("mips.dds", dds(R8, (2, 2), bytes(5), mips=2))
        self.convert("mips.dds -o out.dds --resize 8x8")
        self.assert_info("out.dds", mip_levels=4)

    def test_a_percentage_scales_each_volume_before_they_are_joined(self) -> None:
        self.write("v.dds", dds(R8, (4, 4, 4), bytes(64)))
        self.convert("v.dds v.dds -o out.dds --volume --resize 50%")
        self.assert_info("out.dds", width=2, height=2, depth=4)
        self.convert("v.dds -o out.dds --array --resize 50%")
        self.assert_info("out.dds", width=2, height=2, array_size=2)

    def test_edges(self) -> None:
        self.write("in.dds", dds(R8, (2, 1), bytes([0, 200])))
        for edge, expected in (("clamp", [0, 50, 150, 200]), ("wrap", [50, 50, 150, 150])):
            self.convert(f"in.dds -o out.dds --resize 4x1 --filter linear --edge {edge}")
            self.assertEqual(list(self.texels("out.dds")), expected)

    def flat_images(self, count: int) -> str:
        for index in range(count):
            self.write(f"{index}.dds", dds(R8, (2, 2), bytes([10 * index] * 4)))
        return " ".join(f"{index}.dds" for index in range(count))

    def test_arrays_and_cubes(self) -> None:
        for count, flag, dimension in ((3, "--array", "2D"), (6, "--cube", "cube"), (12, "--cube", "cube")):
            self.convert(f"{self.flat_images(count)} -o out.dds --mips {flag}")
            self.assert_info("out.dds", dimension=dimension, array_size=count, mip_levels=2)
            self.assertEqual(list(self.texels("out.dds")), [10 * (i // 5) for i in range(5 * count)])

    def test_volume(self) -> None:
        self.convert(f"{self.flat_images(4)} -o out.dds --volume --mips")
        self.assert_info("out.dds", dimension="3D", depth=4, mip_levels=3)
        self.assertEqual(list(self.texels("out.dds")), [10 * (i // 4) for i in range(16)] + [5, 25, 15])
        self.convert("out.dds -o part.dds --mip 1 --slice 1")
        self.assert_info("part.dds", dimension="2D")
        self.assertEqual(list(self.texels("part.dds")), [25])
        self.convert("out.dds -o thin.dds --resize 1x1x2 --filter box --mip-levels 1")
        self.assertEqual(list(self.texels("thin.dds")), [5, 25])

    def test_inputs_of_different_formats_and_sizes(self) -> None:
        self.picture("a.png", 1, [1, 2, 3, 4])
        self.write("b.dds", dds(R8, (2, 2), bytes([9] * 4)))
        self.assert_refused("texture convert a.png b.dds -o out.dds --array", FAILURE, "'b.dds' is 2x2")
        self.convert("a.png b.dds -o out.dds --array --resize 1x1")
        self.assertEqual(list(self.texels("out.dds")), [1, 2, 3, 4, 9, 0, 0, 255])

    def test_extraction_from_a_cube_array(self) -> None:
        data = b"".join(bytes([item] * 4 + [100 + item]) for item in range(12))
        self.write("in.dds", dds(R8, (2, 2), data, mips=2, items=2, cube=True))
        for flags, dimension, expected in (
            ("--slice 1", "cube", data[30:]),
            ("--mip 1", "cube", data[4::5]),
            ("--face -y --mip 1", "2D", bytes([103, 109])),
            ("--face 4 --slice 1", "2D", data[50:55]),
        ):
            self.convert(f"in.dds -o out.dds {flags}")
            self.assert_info("out.dds", dimension=dimension)
            self.assertEqual(self.texels("out.dds"), expected)
        self.assertEqual(self.convert("in.dds -o out.png --face +Y --slice 1 --mip 1"), "")
        self.assertEqual(self.pixels("out.png"), [108, 108, 108, 255])
        self.assertIn("first of 12", self.convert("in.dds -o out.png"))
        self.assertEqual(self.convert("in.dds -o out.png -q"), "")

    def test_channels(self) -> None:
        self.write("in.dds", dds(RGBA8_SRGB, (1, 1), bytes([10, 20, 30, 40])))
        for channel, value in zip("rgba", (10, 20, 30, 40), strict=True):
            self.convert(f"in.dds -o out.png --channel {channel}")
            self.assertEqual(self.pixels("out.png"), [value, value, value, 255])
            self.convert(f"in.dds -o out.dds --channel {channel} -f A8_UNORM")
            self.assertEqual(list(self.texels("out.dds")), [value])

    def test_alpha_threshold_and_headers(self) -> None:
        self.picture("in.png", 4, [255, 0, 0, 100] * 16)
        for flags, alpha, code in (
            ("", 0, b"DXT1"),
            ("--alpha-threshold 0.3 --dds-header dx10", 1, b"DX10"),
            ("--alpha-threshold 0 --srgb --dds-header dx9", 1, b"DXT1"),
        ):
            self.convert(f"in.png -o out.dds -f bc1 {flags}")
            self.assertEqual(self.info("out.dds")["mean_rgba"][3], alpha)
            self.assertEqual(self.files()["out.dds"][84:88], code)

    def test_threads_do_not_change_the_result(self) -> None:
        self.write("in.dds", dds(RGBA8, (32, 32), random.Random(2).randbytes(4096)))
        for threads in "13":
            self.weft(f"texture convert in.dds -o {threads}.dds -f bc7 --mips", env={"WEFT_THREADS": threads})
        self.assertEqual(self.texels("1.dds"), self.texels("3.dds"))


class SheetTest(CommandTest):
    def colors(self, file: bytes, flags: str = "") -> set[tuple[int, ...]]:
        self.write("in.dds", file)
        self.weft(f"texture sheet in.dds -o out.png {flags}")
        data = self.magick("out.png -unique-colors -depth 8 rgb:-")
        return {tuple(data[i : i + 3]) for i in range(0, len(data), 3)}

    def test_every_image_is_shown(self) -> None:
        cubes = [(item, mip, 7) for item in range(12) for mip in range(2)]
        data = b"".join(bytes([*color, 255]) * (1 if color[1] else 4) for color in cubes)
        self.assertLessEqual(set(cubes), self.colors(dds(RGBA8_SRGB, (2, 2), data, 2, 2, cube=True)))
        slices = [(index, 9, 9) for index in range(4 + 2 + 1)]
        data = b"".join(bytes([*color, 255]) for color in slices)
        self.assertLessEqual(set(slices), self.colors(dds(RGBA8, (1, 1, 4), data, mips=3)))

    def test_checkerboard_shows_through_alpha(self) -> None:
        file = dds(RGBA8, (2, 1), bytes([9, 8, 7, 0, 0, 0, 0, 85]))
        self.assertLessEqual({*CHECKERS, (136, 136, 136), (102, 102, 102)}, self.colors(file))
        self.assertIn((9, 8, 7), self.colors(file, "--ignore-alpha"))

    def test_ranges(self) -> None:
        self.assertIn(
            (0, 154, 255), self.colors(dds(RGBA8_SNORM, (1,), struct.pack("4b", -127, 26, 127, 127)))
        )
        self.assertIn((0, 51, 255), self.colors(dds(RGBA8_UINT, (1,), bytes([0, 1, 5, 1]))))
        shown = self.colors(dds(RGBA32F, (2,), floats(100, 1, 0, 1, math.nan, 0, 0, 1)))
        self.assertLessEqual({(255, round(255 * to_srgb(0.5)), 0), (255, 0, 255)}, shown)

    def test_extreme_shapes_give_a_moderate_picture(self) -> None:
        for size in ((16384,), (1, 16384), (1, 1, 2048)):
            self.assertIn((100, 100, 100), self.colors(dds(R8, size, bytes([50, 150, 100, 100]) * 4096)))
            self.assertLess(max(struct.unpack(">2I", self.files()["out.png"][16:24])), 5000)


class FailureTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("in.dds", dds(RGBA8, (64, 32), bytes(8192)))
        self.write("old.dds", b"what was here before")

    def test_wrong_command_lines(self) -> None:
        convert = "texture convert in.dds -o old.dds"
        for line, words in {
            "": "Usage: weft COMMAND",
            "texture shet": 'no command "shet"',
            "--verbose": "no option --verbose",
            "texture info": "FILE is missing",
            "texture info in.dds old.dds": "one too many",
            "texture convert in.dds": "--output is missing",
            "texture convert in.dds -o out.webp": "must end in .dds",
            "texture convert in.dds in.dds -o old.dds": "--array, --cube or --volume",
            "texture convert in.dds -o out.png --mips": "needs a .dds",
            "texture convert in.dds -o out.png -f bc7": "cannot hold BC7_UNORM",
            f"{convert} --mipz": "no option --mipz",
            f"{convert} -f": "--format",
            f"{convert} -f bc1 -f bc2": "2 times",
            f"{convert} -f bc6": "BC6H_UF16, BC6H_SF16",
            f"{convert} -f bc7_typeless": "BC7_UNORM",
            f"{convert} --mip -1": "whole number",
            f"{convert} --channel x": "r, g, b, a",
            f"{convert} --alpha-threshold nan": "from 0 to 1",
            f"{convert} --srgb --linear": "exclude each other",
            **{f"{convert} --resize {size}": "512x256" for size in ("0x4", "8", "x", "4x4x", "99999x1", "%")},
        }.items():
            with self.subTest(line):
                self.assert_refused(line, USAGE, words)

    def test_wrong_files(self) -> None:
        self.write("cut.dds", self.files()["in.dds"][:1000])
        self.write("empty.png", b"")
        for line, words in {
            "info none.dds": "none.dds",
            "info .": "directory",
            "info cut.dds": "cut.dds",
            "sheet empty.png -o out.png": "empty.png",
            "convert cut.dds -o old.dds": "cut.dds",
            "convert in.dds -o nowhere/out.dds": "nowhere/out.dds",
            "convert in.dds -o old.dds --mip 1": "no mip 1",
            "convert in.dds -o old.dds --slice 1": "no slice 1",
            "convert in.dds -o old.dds --face 0": "needs a cube",
            "convert in.dds -o old.dds --mip-levels 8": "8",
            "convert in.dds -o old.dds --resize 4x4x4": "not a volume",
            "convert in.dds in.dds -o old.dds --cube": "hold 2",
            f"convert {'in.dds ' * 6} -o old.dds --cube": "square",
        }.items():
            with self.subTest(line):
                self.assert_refused(f"texture {line}", FAILURE, words)

    def test_an_input_is_never_the_output(self) -> None:
        (self.folder / "soft.dds").symlink_to("in.dds")
        (self.folder / "hard.dds").hardlink_to(self.folder / "in.dds")
        for command in ("convert -f bc1", "sheet"):
            for name in ("in.dds", "./in.dds", ".\\in.dds", "soft.dds", "hard.dds"):
                self.assert_refused(f"texture {command} in.dds -o {name}", FAILURE, "is the input")
            self.assert_refused(f"texture {command} IN.DDS -o in.dds", FAILURE, "is the input")

    def test_a_write_that_runs_out_of_room_leaves_what_was_there(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.write("noise.dds", dds(RGBA8, (64, 32), random.Random(4).randbytes(8192)))
        self.write("in.hlsl", SHADER)
        for name in ("old.dds", "new.dds"):
            for line in WRITERS:
                self.assert_refused(f"{line} {name}", FAILURE, name, preexec_fn=limit)

    def test_a_full_disk_or_a_read_only_folder_is_a_failure(self) -> None:
        def without_privilege() -> None:
            # Root keeps its own files, and loses the right to ignore their modes.
            drop_capability, override_modes = 24, 1
            if os.geteuid() == 0 and ctypes.CDLL(None).prctl(drop_capability, override_modes, 0, 0, 0) != 0:
                os.setuid(65534)

        self.write("noise.dds", self.files()["in.dds"])
        self.write("in.hlsl", SHADER)
        full = Path(self.enterContext(tempfile.TemporaryDirectory())) / "full.dds"
        full.symlink_to("/dev/full")
        self.folder.chmod(0o555)
        for line in WRITERS:
            self.assert_refused(f"{line} {full}", FAILURE, "full.dds': No space")
            for name in ("old.dds", "new.dds"):
                words = f"{name}': Permission denied"
                self.assert_refused(f"{line} {name}", FAILURE, words, preexec_fn=without_privilege)

    def test_standard_output_that_cannot_be_written_is_a_failure(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (4, 4))

        self.write("in.hlsl", SHADER)
        lines = ["--version", "lab --help", "info", "info --json", "texture info in.dds"]
        lines += ["compare in.dds in.dds", "compile -T ps_5_0 in.hlsl"]
        for line in lines:
            for path, cause in ((Path("/dev/full"), "No space"), (self.folder / "out.txt", "File too large")):
                with self.subTest(line), path.open("w") as output:
                    result = subprocess.run(
                        [WEFT, *line.split()],
                        cwd=self.folder,
                        stdout=output,
                        stderr=subprocess.PIPE,
                        text=True,
                        preexec_fn=limit,
                    )
                    self.assertEqual(result.returncode, FAILURE)
                    self.assertIn(f"Cannot write to standard output: {cause}", result.stderr)

    def test_sizes_past_a_limit_are_named(self) -> None:
        self.write("wide.dds", dds(RGBA8, (16385, 1), b""))
        self.write("array.dds", dds(RGBA32F, (1, 1), bytes(48), items=3))
        for line, words in {
            "info wide.dds": "'wide.dds'. The texture's width is 16385, but must be from 1 to 16384",
            "convert in.dds -o old.dds --resize x16384": "width is 32768, but must be from 1 to 16384",
            "convert array.dds -o old.dds --resize 16384x16384": "the limit is 8 GiB",
        }.items():
            self.assert_refused(f"texture {line}", FAILURE, words)

    @unittest.skipIf(SANITIZED, "A sanitizer needs terabytes of address space.")
    def test_a_lack_of_memory_is_named(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

        line = "texture convert in.dds -o old.dds -f rgba32f --resize 16384x16384"
        self.assert_refused(line, FAILURE, "not enough memory", preexec_fn=limit, env={"WEFT_THREADS": "2"})

    def start(self, line: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [WEFT, "texture", "convert", *line.split()],
            cwd=self.folder,
            env={"WEFT_THREADS": "2"},
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def test_long_work_shows_progress_and_can_be_interrupted(self) -> None:
        self.write("noise.dds", dds(RGBA8, (4096, 4096), random.Random(3).randbytes(1 << 20) * 64))
        before = self.files()
        process = self.start("noise.dds -o old.dds -f bc7")
        assert process.stderr
        self.assertRegex(process.stderr.readline(), r": \d+%\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertTrue(self.files() == before)

    def test_an_interrupt_while_writing_leaves_no_fragment(self) -> None:
        self.write("big.dds", dds(RGBA8, (4096, 2048), bytes(32 << 20)))
        names = set(os.listdir(self.folder))
        process = self.start("big.dds -o new.dds")
        while set(os.listdir(self.folder)) == names and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        process.wait()
        self.assertEqual(set(os.listdir(self.folder)), names | {"new.dds"})
        self.assertEqual(len(self.texels("new.dds")), 32 << 20)


if __name__ == "__main__":
    unittest.main(verbosity=2)
