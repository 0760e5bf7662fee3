"""Installs the build in WEFT_BUILD_DIR, moves the prefix, and uses it as a stranger would."""

import os
import re
import shlex
import tempfile
import unittest
from pathlib import Path

from check_install import ROOT, draw_demo, make_package, run

BUILD = Path(os.environ["WEFT_BUILD_DIR"])
WARNINGS = ("-Wall", "-Wextra", "-Werror")

# The triangle example spreads 8x8 cells of its 2x2 texture over pixels 32 to 224 of 256.
SIZE, MARGIN, CELL = 256, 32, 24
TEXELS = [[(230, 60, 50), (250, 200, 60)], [(60, 170, 90), (50, 110, 220)]]
BACKGROUND = (51, 51, 51)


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

    def test_the_manual_links_only_to_what_is_installed(self) -> None:
        links = [
            page.parent / target
            for page in (self.prefix / "share/doc/weft").rglob("*.md")
            for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
        ]
        self.assertGreater(len(links), 100)
        self.assertEqual([link for link in links if not link.exists()], [])

    def pkg_config(self, package: str) -> str:
        search = {"PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        return run("pkg-config", "--cflags", "--libs", package, env={**os.environ, **search})

    def assert_loads_texture(self, program: Path) -> None:
        self.assertEqual(run(program, env={}, cwd=self.folder), "10 20 30 40\n")

    def test_weft_tex_with_pkg_config(self) -> None:
        program, source = self.folder / "texture", ROOT / "packaging/consumer/texture.cpp"
        flags = shlex.split(self.pkg_config("weft-tex"))
        run("g++", "-std=c++17", *WARNINGS, source, *flags, "-o", program)
        self.assert_loads_texture(program)

    def assert_starts_at_win_main(self, program: Path) -> None:
        self.assertEqual(run(program, "-warp", "a b", env={}), '-warp "a b"\n')

    def test_weft_win32_with_pkg_config(self) -> None:
        program, source = self.folder / "window", ROOT / "packaging/consumer/window.cpp"
        flags = shlex.split(self.pkg_config("weft-win32"))
        run("g++", "-std=c++17", *WARNINGS, source, *flags, "-o", program)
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
        run("g++", *WARNINGS, source, *shlex.split(flags), "-o", program)
        self.assert_draws_with_empty_environment(program)

    def test_c_programs(self) -> None:
        program, source = self.folder / "clear", ROOT / "packaging/consumer/clear.c"
        for compiler in ("gcc", "clang-19"):
            with self.subTest(compiler):
                flags = shlex.split(self.pkg_config("weft"))
                run(compiler, "-std=c11", *WARNINGS, source, *flags, "-o", program)
                self.assertEqual(run(program, env={}), "51 102 153 255\nDXBC\n7\n")

    def test_clang(self) -> None:
        program = self.folder / "from-clang"
        for source, package, check in (
            ("examples/triangle/triangle.cpp", "weft", self.assert_draws_with_empty_environment),
            ("packaging/consumer/texture.cpp", "weft-tex", self.assert_loads_texture),
            ("packaging/consumer/window.cpp", "weft-win32", self.assert_starts_at_win_main),
        ):
            with self.subTest(package):
                flags = shlex.split(self.pkg_config(package))
                run("clang++-19", *WARNINGS, ROOT / source, *flags, "-o", program)
                check(program)

    def preprocessed_headers(self) -> str:
        """Every header that a program may name, as clang reads them in one source."""
        source = self.folder / "all.cpp"
        names = sorted(path.name for path in self.prefix.glob("include/weft*/*.h"))
        source.write_text("".join(f"#include <{name}>\n" for name in ("d3d11_4.h", "d3d12.h", *names)))
        flags = [f"-I{self.prefix}/include/{folder}" for folder in ("weft", "weft-tex")]
        run("clang++-19", "-std=c++20", "-fsyntax-only", *WARNINGS, *flags, source)
        return run("clang++-19", "-E", "-P", *flags, source)

    def test_libraries_export_only_what_the_headers_declare(self) -> None:
        declared = set(re.findall(r"\w+", self.preprocessed_headers()))
        for library in ("libweft.so", "libweft-win32.so"):
            exported = set(run("nm", "-Dj", "--defined-only", self.prefix / "lib" / library).split())
            self.assertEqual(exported - declared - {"main"}, set(), library)

    def test_modules_export_only_their_entry_points(self) -> None:
        modules = list(self.prefix.glob("lib/weft/*.so"))
        self.assertIn(self.prefix / "lib/weft/llvm.so", modules)
        for module in modules:
            self.assertRegex(run("nm", "-Dj", "--defined-only", module), r"^(weft\w+\n)+$", module)

    def test_sonames_have_the_major_version(self) -> None:
        version = run(self.prefix / "bin/weft", "--version", env={})
        self.assertRegex(version, r"^weft \d+\.\d+\.\d+\n$")
        major = version.split()[1].split(".")[0]
        for library in ("libweft.so", "libweft-tex.so", "libweft-win32.so"):
            self.assertIn(f"soname: [{library}.{major}]", run("readelf", "-d", self.prefix / "lib" / library))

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


class PackageTest(unittest.TestCase):
    folder: Path
    package: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.package = make_package(BUILD, cls.folder)
        run("dpkg-deb", "--extract", cls.package, cls.folder / "root")

    def test_depends_on_just_the_owners_of_the_libraries_that_it_needs(self) -> None:
        prefix = self.folder / "root/usr"
        files = [*prefix.glob("bin/*"), *prefix.glob("lib/*.so"), *prefix.glob("lib/weft/*")]
        needed = set(re.findall(r"Shared library: \[(.+)\]", run("readelf", "-d", *files)))
        paths = [f"*/x86_64-linux-gnu/{name}" for name in needed if not name.startswith("libweft")]
        owners = {line.split(":")[0] for line in run("dpkg-query", "--search", *paths).splitlines()}
        depends = run("dpkg-deb", "--field", self.package, "Depends")
        self.assertEqual({each.split()[0] for each in depends.split(",")}, owners)

    def test_the_demo_builds_from_it(self) -> None:
        prefix = self.folder / "root/usr"
        draw_demo(self.folder, prefix / "bin/weft", f"-DCMAKE_PREFIX_PATH={prefix}")


if __name__ == "__main__":
    unittest.main()
