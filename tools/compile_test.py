"""Runs `weft compile`, the program WEFT_COMMAND, as build scripts run fxc."""

import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

WEFT = os.environ["WEFT_COMMAND"]
FAILURE, USAGE = 1, 2

SHADER = """#ifndef GAIN
#define GAIN 2
#endif
float2x2 turn;
float2 Shade() : SV_Target { return turn[1] * GAIN; }
"""
SIGNED = """#define WHOLE "CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 4))"
#define SHORT "CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 3))"
#define HIDDEN "CBV(b0, visibility = SHADER_VISIBILITY_VERTEX), DescriptorTable(SRV(t3))"
int2 at;
Texture2D image : register(t3);
[RootSignature(WHOLE)] float4 main() : SV_Target { return image[at]; }
"""


def chunks(bytecode: bytes) -> dict[str, bytes]:
    (count,) = struct.unpack_from("<I", bytecode, 28)
    found = {}
    for offset in struct.unpack_from(f"<{count}I", bytecode, 32):
        tag, size = struct.unpack_from("<4sI", bytecode, offset)
        found[tag.decode()] = bytecode[offset + 8 : offset + 8 + size]
    return found


class CompileTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("a.hlsl", SHADER)

    def write(self, name: str, contents: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def fxc(self, line: str, *more: str | Path, status: int = 0) -> str:
        """Standard output, then standard error."""
        command = [WEFT, "compile", *line.split(), *map(str, more)]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, f"{command}: {result.stderr}")
        return result.stdout + result.stderr

    def test_every_spelling_gives_the_same_bytecode(self) -> None:
        self.fxc("/nologo /T ps_5_0 /E Shade /D GAIN=3 /Zpr /Fo first.cso a.hlsl")
        self.write("options.rsp", '# shared\r\n/T "ps_5_0" /EShade\r\n@more.rsp'.encode("utf-16"))
        self.write("more.rsp", '"/DGAIN= 3" /Zpr')
        for line in (
            "a.hlsl -Tps_5_0 -EShade -DGAIN=3 -Zpr -Foout.cso",
            "/t ps_5_0 /e Shade -d GAIN=3 /ZPR /O3 /O1 /FO .\\out.cso a.hlsl",
            f"/T:ps_5_0 /E:Shade /DGAIN=3 /Zpr /Fo{self.folder}/out.cso -- a.hlsl",
            "@options.rsp a.hlsl /Fo out.cso",
        ):
            self.assertEqual(self.fxc(line), "")
            self.assertEqual(self.read("out.cso"), self.read("first.cso"), line)
            (self.folder / "out.cso").unlink()
        listing = self.fxc("/dumpbin first.cso")
        self.assertRegex(listing, r"mul o0.xy, cb0\[1\].xy.., l\(3.000000")
        self.assertIn("row_major float2x2 turn;", listing)

    def test_an_existing_file_is_never_an_option(self) -> None:
        for name in (self.write("-Ea.hlsl", SHADER).name, str(self.folder / "a.hlsl")):
            self.assertIn("l(2.000000", self.fxc("/T ps_4_0 /E Shade", name))
        for missing in ("/tmp/absent/a.hlsl", "/Data/a.hlsl"):
            self.assertRegex(self.fxc("/T ps_4_0", missing, status=USAGE), f"{missing}.* a file")

    def test_the_header_holds_the_listing_and_the_bytes(self) -> None:
        self.fxc(
            "a.hlsl /Tps_4_0 /EShade /WX /Ges /Zi /Zpc /Fh a.inc /Vn kShade /Fo a.cso /Fc a.asm /Fd a.pdb"
        )
        header = self.read("a.inc").decode()
        listing, array = header.split("#endif\n\nconst BYTE kShade[] =\n")
        self.assertEqual(listing, "#if 0\n" + self.read("a.asm").decode())
        self.assertEqual(bytes(map(int, re.findall(r"\d+", array))), self.read("a.cso"))
        self.assertIn('#line 5 "a.hlsl"', listing)
        self.fxc("a.hlsl /Tps_4_0 /EShade /Fh a.inc /Fx a.hex /Qstrip_reflect /Qstrip_debug /Fo a.cso")
        self.assertIn(b"const BYTE g_Shade[]", self.read("a.inc"))
        self.assertIn(b"// 0000: 44584243 ", self.read("a.hex"))
        self.assertEqual(set(chunks(self.read("a.cso"))), {"ISGN", "OSGN", "SHDR"})

    def test_errors_show_the_line_and_a_caret(self) -> None:
        self.write("lib/bad.h", "\n\t/* 빛 */ float x = oops;\n".encode("utf-16"))
        self.write("b.hlsl", "#include <BAD.h>\n")
        self.write("b.cso", "old")
        expected = "lib/bad.h(2,22): error X3004: undeclared identifier 'oops'\n"
        expected += "\t/* 빛 */ float x = oops;\n\t" + " " * 19 + "^\n"
        self.assertEqual(self.fxc("b.hlsl /T ps_5_0 /I lib /Fo b.cso /Fe log", status=FAILURE), expected)
        self.assertEqual(self.read("log").decode(), expected)
        self.assertEqual(self.read("b.cso"), b"old")

    def test_sources_and_includes_compile_alike_in_every_encoding(self) -> None:
        # The last character of each code page's remark ends in the byte of a backslash, except in Korean.
        remarks = {"cp949": "똠방각하", "gbk": "光照乗", "big5": "成功", "shift_jis": "一覧表"}
        wide = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
        for encoding, remark in (remarks | dict.fromkeys(wide, "조명 😀")).items():
            for end in ("\n", "\r\n"):
                include = (
                    f'// {remark}\n#define GAIN \\\n 5 /* {remark} */\nint n < string s = "{remark}"; >;\n'
                )
                self.write("gain.h", include.replace("\n", end).encode(encoding))
                source = f'// {remark}\n#include "gain.h" // {remark}\n{SHADER}'
                self.write("b.hlsl", source.replace("\n", end).encode(encoding))
                self.assertIn("l(5.000000", self.fxc("b.hlsl /T ps_5_0 /E Shade"), encoding)

    def test_preprocessing(self) -> None:
        self.fxc("/P a.i /DGAIN a.hlsl")
        self.assertEqual(
            self.read("a.i").decode(),
            '#line 1 "a.hlsl"\n\n\n\nfloat2x2 turn;\nfloat2 Shade() : SV_Target { return turn[1] * 1 ; }\n',
        )

    def test_root_signatures_and_private_data(self) -> None:
        self.write("s.hlsl", SIGNED)
        self.write("note", "abc")
        for name in ("WHOLE", "SHORT", "HIDDEN"):
            self.fxc(f"s.hlsl /T rootsig_1_1 /E {name} /Fo {name}")
        self.fxc("s.hlsl /T ps_5_1 /Fo s.cso")
        self.fxc("/dumpbin s.cso /extractrootsignature /Fo taken")
        self.assertEqual(self.read("taken"), self.read("WHOLE"))
        self.fxc("/dumpbin s.cso /Qstrip_rootsignature /Fo bare.cso")
        self.assertNotIn("RTS0", chunks(self.read("bare.cso")))
        self.assertIn("t3", self.fxc("/dumpbin bare.cso /verifyrootsignature SHORT", status=FAILURE))
        self.assertIn("b0", self.fxc("/dumpbin bare.cso /setrootsignature HIDDEN /Fo x", status=FAILURE))
        self.fxc("/dumpbin bare.cso /setrootsignature WHOLE /Fo bare.cso")
        self.assertEqual(self.read("bare.cso"), self.read("s.cso"))
        self.fxc("s.hlsl /T ps_5_1 /force_rootsig_ver rootsig_1_0 /setprivate note /Fo s.cso")
        self.assertEqual(chunks(self.read("s.cso"))["RTS0"][0], 1)
        self.fxc("/dumpbin s.cso /getprivate back")
        self.assertEqual(self.read("back"), b"abc")

    def test_mistakes_are_named(self) -> None:
        self.write("loop.rsp", "@loop.rsp")
        (self.folder / "source").symlink_to(".")
        for line, status, expected in (
            ("a.hlsl", USAGE, "/T is missing"),
            ("/T ps_5_0", USAGE, "FILE is missing"),
            ("a.hlsl /T", USAGE, "needs a PROFILE"),
            ("a.hlsl b.hlsl /T ps_5_0", USAGE, "two inputs"),
            ("a.hlsl /T ps_5_0 /Zq", USAGE, "neither an option nor a file"),
            ("a.hlsl /T ps_5_0 /Zpr /Zpc", USAGE, "not both"),
            ("a.hlsl /T ps_5_0 /compress", USAGE, "does not implement"),
            ("@loop.rsp", USAGE, "name itself"),
            ("absent.hlsl /T ps_5_0", FAILURE, "absent.hlsl"),
            ("a.hlsl /T ps_5_0", FAILURE, "X3501"),
            ("a.hlsl /dumpbin", FAILURE, "not shader bytecode"),
            ("a.hlsl /T ps_5_0 /E Shade /Fo ./a.hlsl", FAILURE, "is the input"),
            ("a.hlsl /T ps_5_0 /E Shade /Fo SOURCE/a.hlsl", FAILURE, "is the input"),
            ("a.hlsl /T ps_5_0 /E Shade /setprivate loop.rsp /Fo loop.rsp", FAILURE, "is the input"),
            ("a.hlsl /T ps_5_0 /E Shade /Fo both /Fh ./both", FAILURE, "Two outputs"),
        ):
            self.assertIn(expected, self.fxc(line, status=status))
        self.assertEqual(self.read("a.hlsl").decode(), SHADER)
        self.assertEqual(self.fxc("/?"), self.fxc("--help"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
