#!/usr/bin/env python3
"""Builds ../game.sfc with ca65 and ld65. With --check, compares a fresh build with it instead."""

import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.append(str(SOURCE.parent))
import art  # noqa: E402
import music  # noqa: E402
import road  # noqa: E402
from assemble import build_or_check  # noqa: E402


def files() -> dict[str, bytes]:
    return art.files() | road.files() | music.files()


if __name__ == "__main__":
    build_or_check(SOURCE, files())
