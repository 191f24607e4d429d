#!/usr/bin/env python3
"""Paints the texture pack in pack/, at four times the game's resolution. docs/graphics.md describes its manifest."""

import struct
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

sys.dont_write_bytecode = True
import art  # noqa: E402
from canvas import Colour, Picture, bgr555, inked, paint, tiles, words  # noqa: E402
from road import SIZES  # noqa: E402

SCALE = 4
SIDE = 8 * SCALE
COLUMNS = 16
CLEAR = bytes(4)

# The RGBA of a fine pixel.
Painting = Callable[[int, int], bytes]


def fnv1a(data: Iterable[int]) -> str:
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2 ** 64
    return f"{value:016x}"


def rgba(colour: Iterable[float]) -> bytes:
    return bytes([*(round(min(channel, 31) * 255 / 31) for channel in colour), 255])


def mix(first: Iterable[float], second: Iterable[float], part: float) -> list[float]:
    return [a + (b - a) * min(max(part, 0), 1) for a, b in zip(first, second)]


def doubled(picture: Picture) -> Picture:
    """Twice the size, with the corners of diagonal steps filled in."""
    def at(x: int, y: int) -> int:
        return picture[min(max(y, 0), len(picture) - 1)][min(max(x, 0), len(picture[0]) - 1)]

    def shade(fine_x: int, fine_y: int) -> int:
        x, y, right, down = fine_x // 2, fine_y // 2, fine_x % 2 * 2 - 1, fine_y % 2 * 2 - 1
        beside, below = at(x + right, y), at(x, y + down)
        return beside if beside == below and at(x - right, y) != beside != at(x, y - down) else at(x, y)
    return paint(2 * len(picture[0]), 2 * len(picture), shade)


def coloured(fine: Picture, palette: list[Colour]) -> Painting:
    return lambda x, y: rgba(palette[fine[y][x] - 1]) if fine[y][x] else CLEAR


def sprites() -> Painting:
    """What art.py draws from a formula is drawn again, and the rest is smoothed."""
    fine = doubled(doubled(art.sprite_sheet()))

    def redraw(shape: art.Shape, size: int, box: int, left: int, top: int) -> None:
        art.blit(fine, art.scaled(shape, size * SCALE, box * SCALE), left * SCALE, top * SCALE)
    redraw(art.shadow, 32, 32, 64, 0)
    for row, shape in enumerate([art.barrier, art.cell, art.pylon], 1):
        for step, size in enumerate(SIZES[:3]):
            redraw(shape, size, 32, 32 * step, 32 * row)
        for step, size in enumerate(SIZES[3:]):
            redraw(shape, size, 16, 96 + step % 2 * 16, 32 * row + step // 2 * 16)
    return coloured(fine, art.SPRITES)


def sky(fine_x: int, fine_y: int) -> bytes:
    x, y = (fine_x + 0.5) / SCALE, (fine_y + 0.5) / SCALE
    if ((x - 128) * 8 / 7) ** 2 + (y - 72) ** 2 < 43.6 ** 2:
        if int(y) > 58 and int(y) % 8 < (int(y) - 52) // 10:
            return CLEAR
        part = (y - 28) / 30
        return rgba(mix(mix((31, 30, 14), (31, 19, 7), part), (31, 6, 17), part - 1))
    star = art.sky(int(x), int(y))
    is_corner = fine_x % SCALE in (0, SCALE - 1) and fine_y % SCALE in (0, SCALE - 1)
    return rgba(art.SUN[star - 1]) if star > 12 and not is_corner else CLEAR


def floor(fine_x: int, fine_y: int) -> bytes:
    x, y = (fine_x + 0.5) / SCALE, (fine_y + 0.5) / SCALE
    side, index = abs(x - 512), art.floor(int(x), int(y))
    if side < 52:
        return rgba(art.FLOOR[index - 1])
    if side < 58:
        return rgba(mix((22, 31, 31) if y % 32 < 24 else (3, 17, 24), (1, 8, 15), abs(side - 54.5) / 2.2))
    away = min(abs((along + 15.5) % 32 - 16) for along in (x, y))
    return rgba(mix(mix((31, 14, 31), (12, 1, 17), away / 0.6), art.FLOOR[0], (away - 0.6) / 2.5))


def font() -> Picture:
    def shade(x: int, y: int) -> int:
        letter, x = chr(32 + x // 8), x % 8
        return (1 if y < 4 else 2) if inked(letter, x, y) else 3 * inked(letter, x - 1, y - 1)
    return paint(8 * 64, 8, shade)


def png(rows: list[bytes]) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    header = struct.pack(">IIBBBBB", len(rows[0]) // 4, len(rows), 8, 6, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows), 9)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", data) + chunk(b"IEND", b"")


def sheet(folder: Path, name: str, original: Picture, palette: list[Colour], painting: Painting, taken: set[str]) -> str:
    """Writes an image and returns its table. A tile that the game uses in many places gets its most common painting."""
    paintings: dict[str, Counter[tuple[bytes, ...]]] = defaultdict(Counter)
    for number, tile in enumerate(tiles(original)):
        pixels = sum(tile, [])
        colours = words(bgr555(palette[value - 1]) for value in sorted(set(pixels) - {0}))
        key = f'tile = "{fnv1a(pixels)}", palette = "{fnv1a(colours)}"'
        top, left = (SIDE * place for place in divmod(number, len(original[0]) // 8))
        if colours and key not in taken:
            paintings[key][tuple(b"".join(painting(left + x, top + y) for x in range(SIDE)) for y in range(SIDE))] += 1
    taken.update(paintings)
    cells = [counts.most_common(1)[0][0] for counts in paintings.values()]
    rows = [b"".join(cell[y] for cell in cells[first:first + COLUMNS]).ljust(4 * SIDE * COLUMNS, b"\0")
            for first in range(0, len(cells), COLUMNS) for y in range(SIDE)]
    (folder / name).write_bytes(png(rows))
    entries = "".join(f"  {{ {key}, at = [{n % COLUMNS}, {n // COLUMNS}] }},\n" for n, key in enumerate(paintings))
    return f'\n[[sheet]]\nimage = "{name}"\ntiles = [\n{entries}]\n'


def main() -> None:
    folder = Path(__file__).resolve().parent / "pack"
    folder.mkdir(exist_ok=True)
    city, letters = paint(256, 96, art.city), font()
    fine_letters = doubled(doubled(letters))
    white: list[Colour] = [(31, 31, 31), (14, 28, 31), (1, 0, 4)]
    pink: list[Colour] = [(31, 16, 24), (31, 6, 14), (1, 0, 4)]
    taken: set[str] = set()
    tables = [
        sheet(folder, "sprites.png", art.sprite_sheet(), art.SPRITES, sprites(), taken),
        sheet(folder, "sky.png", paint(256, 96, art.sky), art.SUN, sky, taken),
        sheet(folder, "city.png", city, art.CITY, coloured(doubled(doubled(city)), art.CITY), taken),
        sheet(folder, "floor.png", paint(1024, 64, art.floor), art.FLOOR, floor, taken),
        sheet(folder, "white.png", letters, white, coloured(fine_letters, white), taken),
        sheet(folder, "pink.png", letters, pink, coloured(fine_letters, pink), taken),
    ]
    (folder / "pack.toml").write_text(f'version = 1\nname = "Supercycle, smoothed"\nscale = {SCALE}\n' + "".join(tables))


if __name__ == "__main__":
    main()
