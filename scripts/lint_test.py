"""Tests of the include rules and of the clang-tidy cache."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

import layers
import tidy


class LayersTest(unittest.TestCase):
    def test_allowed_includes(self) -> None:
        for path, header in [
            ("src/cpu/raster/tile.cpp", "base/error.h"),
            ("src/cpu/jit/engine.cpp", "llvm/IR/Module.h"),
            ("src/cpu/texture/sampler_test.cpp", "reference/sampler.h"),
            ("src/api/d3d11/device.cpp", "d3d11.h"),
            ("src/cpu/shader/test_rig.h", "reference/interpreter.h"),
            ("src/api/d3dcompiler/compile.cpp", "hlsl/compile.h"),
            ("src/base/error.h", "fmt/format.h"),
            ("bench/main.cpp", "wrl/client.h"),
        ]:
            self.assertEqual(layers.check(path, f'#include "{header}"'), [])

    def test_refused_includes(self) -> None:
        for path, header, reason in [
            ("src/base/error.cpp", "format/format.h", "src/base may not use src/format"),
            ("src/base/error.cpp", "../core/device.h", "src/base may not use src/core"),
            ("src/cpu/texture/sampler.cpp", "reference/sampler.h", "src/cpu may not use src/reference"),
            ("src/api/d3d11/device.cpp", "cpu/adapter.h", "src/api may not use src/cpu"),
            ("src/cpu/raster/tile.cpp", "llvm/IR/Module.h", "LLVM's headers stay in src/cpu/jit/"),
            ("src/core/device.h", "Windows.h", "COM's headers stay in src/api/"),
            ("tools/cli/main.cpp", "core/device.h", "tools may not use src/core"),
            ("bench/main.cpp", "core/device.h", "only the public headers may be used outside src/"),
        ]:
            expected = f"{path}:2: includes {header}, but {reason}."
            self.assertEqual(layers.check(path, f"\n#include <{header}>"), [expected])

    def test_a_new_folder_must_join_the_table(self) -> None:
        self.assertIn("src/new is missing", layers.check("src/new/file.cpp", "")[0])


@unittest.skipUnless(shutil.which(tidy.PROGRAM), f"{tidy.PROGRAM} is not installed")
class TidyCacheTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.assertEqual(self.clone("first").check("a.cpp"), "")

    def clone(self, name: str, null: str = "nullptr", check: str = "modernize-use-nullptr") -> tidy.Tidy:
        root = self.folder / name
        root.mkdir()
        (root / ".clang-tidy").write_text(
            f"Checks: '-*,{check}'\nWarningsAsErrors: '*'\nHeaderFilterRegex: ."
        )
        (root / "a.h").write_text(f"int* pointer = {null};")
        (root / "a.cpp").write_text('#include "a.h"')
        entry = {"directory": str(root), "file": f"{root}/a.cpp", "command": f"c++ -c {root}/a.cpp"}
        (root / "compile_commands.json").write_text(json.dumps([entry]))
        return tidy.Tidy(root, root, self.folder / "cache")

    def test_another_clone_reuses_a_clean_result(self) -> None:
        self.assertTrue(self.clone("second").is_known_clean("a.cpp"))

    def test_a_fault_in_a_changed_header_is_found_every_time(self) -> None:
        for name in ("second", "third"):
            self.assertIn("use nullptr", self.clone(name, null="0").check("a.cpp"))

    def test_other_settings_reuse_nothing(self) -> None:
        self.assertFalse(self.clone("second", check="bugprone-*").is_known_clean("a.cpp"))

    def test_a_damaged_entry_is_ignored(self) -> None:
        for entry in (self.folder / "cache").iterdir():
            entry.write_text("{")
        self.assertFalse(self.clone("second").is_known_clean("a.cpp"))


if __name__ == "__main__":
    unittest.main()
