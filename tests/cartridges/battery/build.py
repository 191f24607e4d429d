#!/usr/bin/env python3
"""Builds ../battery.sfc with ca65 and ld65. With --check, compares a fresh build with it instead."""

import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path += [str(SOURCE.parent), str(SOURCE.parent / "game")]
from assemble import build_or_check  # noqa: E402
from canvas import GLYPHS, inked, paint, planar  # noqa: E402

GLYPHS.update({"F": "vgguggg", "H": "hhhvhhh", "N": "hpljhhh", "-": "000e000"})


def files() -> dict[str, bytes]:
    letters = (paint(8, 8, lambda x, y: int(inked(chr(code), x, y))) for code in range(32, 96))
    return {"font.bin": b"".join(planar(letter, 2) for letter in letters)}


if __name__ == "__main__":
    build_or_check(SOURCE, files())
