#!/usr/bin/env python3
"""Builds ../superfx.sfc with ca65 and ld65. With --check, compares a fresh build with it instead."""

import math
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
IMAGE = SOURCE.parent / "superfx.sfc"
CHECKSUM = 0x7FDC


def texel(x: int, y: int) -> int:
    return 1 + (x // 16 ^ y // 16) % 4 + 4 * (math.hypot(x % 64 - 32, y % 64 - 32) < 20)


def build(work: Path) -> bytes:
    sines = (round(32767 * math.sin(step * math.tau / 256)) for step in range(256 + 64))
    (work / "sines.bin").write_bytes(struct.pack("<320h", *sines))
    (work / "texture.bin").write_bytes(bytes(texel(x, y) for y in range(128) for x in range(256)))
    subprocess.run(["ca65", "--bin-include-dir", work, "-o", work / "main.o", "main.s"], cwd=SOURCE, check=True)
    subprocess.run(["ld65", "-C", "lorom.cfg", "-o", work / "image", work / "main.o"], cwd=SOURCE, check=True)
    image = bytearray((work / "image").read_bytes())
    total = sum(image) & 0xFFFF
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
