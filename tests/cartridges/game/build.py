#!/usr/bin/env python3
"""Builds ../game.sfc with ca65 and ld65. With --check, compares a fresh build with it instead."""

import subprocess
import sys
import tempfile
from pathlib import Path

import art
import music
import road

SOURCE = Path(__file__).resolve().parent
IMAGE = SOURCE.parent / "game.sfc"
CHECKSUM = 0x7FDC


def build(work: Path) -> bytes:
    for name, data in (art.files() | road.files() | music.files()).items():
        (work / name).write_bytes(data)
    subprocess.run(["ca65", "-g", "-I", work, "--bin-include-dir", work, "-o", work / "game.o", "main.s"],
                   cwd=SOURCE, check=True)
    subprocess.run(["ld65", "-C", "lorom.cfg", "-o", work / "game.sfc", work / "game.o"], cwd=SOURCE, check=True)
    image = bytearray((work / "game.sfc").read_bytes())
    total = sum(image) & 0xFFFF
    image[CHECKSUM:CHECKSUM + 4] = (total ^ 0xFFFF).to_bytes(2, "little") + total.to_bytes(2, "little")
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
