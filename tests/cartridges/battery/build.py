#!/usr/bin/env python3
"""Builds ../battery.sfc with ca65 and ld65. With --check, compares a fresh build with it instead."""

import struct
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
IMAGE = SOURCE.parent / "battery.sfc"
CHECKSUM = 0x7FDC

sys.dont_write_bytecode = True
sys.path.append(str(SOURCE.parent / "game"))
from canvas import GLYPHS, inked, paint, planar  # noqa: E402

GLYPHS.update({"F": "vgguggg", "H": "hhhvhhh", "N": "hpljhhh", "-": "000e000"})


def build(work: Path) -> bytes:
    letters = (paint(8, 8, lambda x, y: int(inked(chr(code), x, y))) for code in range(32, 96))
    (work / "font.bin").write_bytes(b"".join(planar(letter, 2) for letter in letters))
    subprocess.run(["ca65", "--bin-include-dir", work, "-o", work / "main.o", "main.s"], cwd=SOURCE, check=True)
    subprocess.run(["ld65", "-C", "lorom.cfg", "-o", work / "image", work / "main.o"], cwd=SOURCE, check=True)
    image = bytearray((work / "image").read_bytes())
    # The last 32 KiB appear twice in the 128 that the checksum covers.
    total = (sum(image) + sum(image[0x10000:])) & 0xFFFF
    image[CHECKSUM:CHECKSUM + 4] = struct.pack("<HH", total ^ 0xFFFF, total)
    return bytes(image)


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        image = build(Path(work))
    if sys.argv[1:] != ["--check"]:
        IMAGE.write_bytes(image)
    elif IMAGE.read_bytes() != image:
        sys.exit(f"{IMAGE} does not match its source: run {SOURCE / 'build.py'}")


if __name__ == "__main__":
    main()
