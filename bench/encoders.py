"""Measures the quality and speed of the block encoders, beside nvcompress's.

Usage: encoders.py WEFT [PICTURE.hdr]
"""

import math
import os
import resource
import struct
import subprocess
import sys
import tempfile
from array import array
from collections.abc import Sequence
from pathlib import Path

TEXTURES = Path("/usr/share/glmark2/textures")
DEFAULT_HDR = Path(__file__).resolve().parents[2] / "shared/textures/img_image1.hdr"
EDGE = 256
RUNS = 3

# Weft's name, the channels compared, and nvcompress's option.
BC1 = ("BC1_UNORM", 3, "-bc1")
BC2 = ("BC2_UNORM", 4, "-bc2")
BC3 = ("BC3_UNORM", 4, "-bc3")
BC4 = ("BC4_UNORM", 1, "-bc4")
BC5 = ("BC5_UNORM", 2, "-bc5")
CASES = {
    "crate-base.png": [BC1, ("BC7_UNORM", 3, "")],
    "terrain-grasslight-512.jpg": [BC1, ("BC7_UNORM", 3, "")],
    "nasa1.png": [BC1, ("BC7_UNORM", 3, "")],
    "jellyfish256.png": [BC2, BC3, ("BC7_UNORM", 4, "")],
    "asteroid-height-map.png": [BC4],
    "asteroid-normal-map.png": [BC5],
}


def run(command: Sequence[str | Path]) -> float:
    """Runs a program on one thread, and returns its processor time in milliseconds."""
    environment = os.environ | {"WEFT_THREADS": "1", "OMP_NUM_THREADS": "1"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def psnr(wanted: Sequence[float], got: Sequence[float], channels: int) -> float:
    """For RGBA values whose peak is 1."""
    squares = sum(math.dist(wanted[c::4], got[c::4]) ** 2 for c in range(channels))
    return 10 * math.log10(len(wanted) / 4 * channels / squares) if squares else math.inf


def tone_map(values: Sequence[float]) -> list[float]:
    return [math.pow(max(value, 0) / (1 + abs(value)), 1 / 2.2) for value in values]


class Bench:
    def __init__(self, weft: str, folder: Path) -> None:
        self.weft = weft
        self.folder = folder
        self.encoded = folder / "encoded.dds"

    def convert(self, source: Path, destination: Path, name: str) -> list[str | Path]:
        return [self.weft, "texture", "convert", source, "-o", destination, "--format", name, "--quiet"]

    def read(self, path: Path) -> tuple[int, int, Sequence[float]]:
        """A file's width, height and RGBA values."""
        plain = self.folder / "plain.dds"
        plain.unlink(missing_ok=True)
        run(self.convert(path, plain, "R32G32B32A32_FLOAT"))
        data = plain.read_bytes()
        height, width = struct.unpack_from("<II", data, 12)
        return width, height, array("f", data[-width * height * 16 :])

    def crop(self, path: Path, alpha: int) -> Path:
        """The middle of a picture as a TGA file, which both programs read with next to no work."""
        width, height, values = self.read(path)
        left, top = (width - EDGE) // 2, (height - EDGE) // 2
        starts = (4 * (y * width + x) for y in range(top, top + EDGE) for x in range(left, left + EDGE))
        bgra = bytes(round(255 * values[start + c]) for start in starts for c in (2, 1, 0, alpha))
        true_colour, top_down_with_alpha = 2, 0x28
        header = struct.pack("<2xB9xHHBB", true_colour, EDGE, EDGE, 32, top_down_with_alpha)
        cropped = self.folder / "crop.tga"
        cropped.write_bytes(header + bgra)
        return cropped

    def encode(self, command: Sequence[str | Path]) -> tuple[float, Sequence[float]]:
        """The least time of several runs, and the decoded result."""
        times = []
        for _ in range(RUNS):
            self.encoded.unlink(missing_ok=True)
            times.append(run(command))
        return min(times), self.read(self.encoded)[2]

    def compare(self, picture: str) -> None:
        # nvcompress makes BC4 from alpha, so that gets a copy of red.
        source = self.crop(TEXTURES / picture, alpha=0 if BC4 in CASES[picture] else 3)
        wanted = self.read(source)[2]
        for name, channels, option in CASES[picture]:
            ours = self.convert(source, self.encoded, name)
            theirs: list[str | Path] = ["-nomips", "-nocuda", option, source, self.encoded]
            commands = [ours]
            if option:
                commands += [["nvcompress", *theirs], ["nvcompress", "-fast", *theirs]]
            results = [self.encode(command) for command in commands]
            cells = [f"{psnr(wanted, got, channels):.2f} dB, {time:.0f} ms" for time, got in results]
            print("|", " | ".join([picture, name, *cells, "", ""][:5]), "|")

    def measure_hdr(self, source: Path) -> None:
        width, height, wanted = self.read(source)
        for name in ("BC6H_UF16", "BC6H_SF16"):
            time, got = self.encode(self.convert(source, self.encoded, name))
            quality = psnr(tone_map(wanted), tone_map(got), 3)
            print(f"| {source.name}, {width}x{height} | {name} | {quality:.2f} dB, {time:.0f} ms | | |")


def main() -> None:
    if len(sys.argv) not in (2, 3) or sys.argv[-1].startswith("-"):
        sys.exit(__doc__)
    hdr = Path(sys.argv[2]) if len(sys.argv) == 3 else DEFAULT_HDR
    print("| Picture | Format | Weft | nvcompress | nvcompress -fast |")
    print("|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(sys.argv[1], Path(folder))
        for picture in CASES:
            bench.compare(picture)
        if hdr.exists():
            bench.measure_hdr(hdr)
        else:
            print(
                f"Skipped BC6H: there is no {hdr}. Name another HDR picture to measure it.", file=sys.stderr
            )


if __name__ == "__main__":
    main()
