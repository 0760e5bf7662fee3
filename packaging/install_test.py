"""Installs the build in WEFT_BUILD_DIR, moves the prefix, and uses it as a stranger would."""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ["WEFT_BUILD_DIR"])

# The triangle example spreads 8x8 cells of its 2x2 texture over pixels 32 to 224 of 256.
SIZE, MARGIN, CELL = 256, 32, 24
TEXELS = [[(230, 60, 50), (250, 200, 60)], [(60, 170, 90), (50, 110, 220)]]
BACKGROUND = (51, 51, 51)


def run(*command: str | Path, env: dict[str, str] | None = None, cwd: Path | None = None) -> str:
    result = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


class InstallTest(unittest.TestCase):
    folder: Path
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")

    def assert_draws_with_empty_environment(self, program: Path) -> None:
        picture = self.folder / "triangle.ppm"
        for driver_type in ("hardware", "warp", "reference"):
            with self.subTest(driver_type):
                picture.unlink(missing_ok=True)
                run(program, driver_type, env={}, cwd=self.folder)
                self.assert_shows_triangle(picture.read_bytes()[-3 * SIZE * SIZE :])

    def assert_shows_triangle(self, pixels: bytes) -> None:
        for row in range(8):
            for column in range(8):
                x, y = (MARGIN + CELL * cell + CELL // 2 for cell in (column, row))
                inside = abs(x - SIZE / 2) < (y - MARGIN) / 2
                expected = TEXELS[row % 2][column % 2] if inside else BACKGROUND
                start = 3 * (y * SIZE + x)
                self.assertEqual(tuple(pixels[start : start + 3]), expected, f"pixel {x}, {y}")

    def test_command(self) -> None:
        self.assertIn("texture convert", run(self.prefix / "bin/weft", "--help", env={}))

    def pkg_config(self, package: str) -> str:
        search = {"PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        return run("pkg-config", "--cflags", "--libs", package, env={**os.environ, **search})

    def assert_loads_texture(self, program: Path) -> None:
        self.assertEqual(run(program, env={}, cwd=self.folder), "10 20 30 40\n")

    def test_weft_tex_with_pkg_config(self) -> None:
        program, source = self.folder / "texture", ROOT / "packaging/consumer/texture.cpp"
        flags = shlex.split(self.pkg_config("weft-tex"))
        run("g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", source, *flags, "-o", program)
        self.assert_loads_texture(program)

    def assert_starts_at_win_main(self, program: Path) -> None:
        self.assertEqual(run(program, "-warp", "a b", env={}), '-warp "a b"\n')

    def test_weft_win32_with_pkg_config(self) -> None:
        program, source = self.folder / "window", ROOT / "packaging/consumer/window.cpp"
        flags = shlex.split(self.pkg_config("weft-win32"))
        run("g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", source, *flags, "-o", program)
        self.assert_starts_at_win_main(program)

    def test_weft_alone_leaves_room_for_another_directxtex(self) -> None:
        self.assertNotIn("weft-tex", self.pkg_config("weft"))
        self.assertEqual(list((self.prefix / "include/weft").rglob("DirectXTex.h")), [])
        self.assertNotIn("DirectX::", run("nm", "-DC", self.prefix / "lib/libweft.so"))

    def test_weft_tex_exports_only_its_api(self) -> None:
        symbols = run("nm", "-DCj", "--defined-only", self.prefix / "lib/libweft-tex.so")
        others = {name.split("(")[0] for name in symbols.splitlines() if not name.startswith("DirectX::")}
        self.assertIn("DirectX::LoadFromDDSFile", symbols)
        self.assertEqual(
            others, {"weft::uv::FitProjector", "weft::uv::ProjectPoints", "weft::uv::ProjectTriangles"}
        )

    def test_pkg_config(self) -> None:
        flags = self.pkg_config("weft")
        program = self.folder / "triangle"
        source = ROOT / "examples/triangle/triangle.cpp"
        run("g++", "-Wall", "-Wextra", "-Werror", source, *shlex.split(flags), "-o", program)
        self.assert_draws_with_empty_environment(program)

    def test_find_package(self) -> None:
        source, build = ROOT / "packaging/consumer", self.folder / "build"
        run("cmake", "-GNinja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        run("cmake", "--install", build, "--prefix", self.folder / "application")
        self.assert_draws_with_empty_environment(self.folder / "application/bin/triangle")
        self.assert_loads_texture(self.folder / "application/bin/texture")
        self.assert_starts_at_win_main(self.folder / "application/bin/window")

    def test_package_files_name_neither_the_checkout_nor_the_first_prefix(self) -> None:
        files = [*self.prefix.glob("lib/pkgconfig/*"), *self.prefix.glob("lib/cmake/weft/*")]
        for file in files:
            for folder in (ROOT, BUILD, self.folder):
                self.assertNotIn(f"{folder}/", file.read_text(), file)


if __name__ == "__main__":
    unittest.main()
