#!/usr/bin/env python3
"""Builds ../superfx.sfc with ca65 and ld65. With --check, compares a fresh build with it instead."""

import math
import struct
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.append(str(SOURCE.parent))
from assemble import build_or_check  # noqa: E402


def texel(x: int, y: int) -> int:
    return 1 + (x // 16 ^ y // 16) % 4 + 4 * (math.hypot(x % 64 - 32, y % 64 - 32) < 20)


def files() -> dict[str, bytes]:
    sines = (round(32767 * math.sin(step * math.tau / 256)) for step in range(256 + 64))
    texture = bytes(texel(x, y) for y in range(128) for x in range(256))
    return {"sines.bin": struct.pack("<320h", *sines), "texture.bin": texture}


if __name__ == "__main__":
    build_or_check(SOURCE, files())
