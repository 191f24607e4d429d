"""Draws the sky, the floor, the sprites and the font, as images of VRAM and CGRAM."""

from collections.abc import Callable

from canvas import (Colour, Picture, bgr555, blend, blit, index_of, inked, outlined, paint, planar, tiles, words)
from road import SIZES

Shape = Callable[[float, float], int]

FLOOR: list[Colour] = [(2, 0, 6), (22, 3, 24), (8, 1, 13), (3, 3, 8), (4, 4, 10), (6, 29, 31), (2, 12, 19), (13, 14, 22)]
CITY: list[Colour] = [(3, 1, 9), (7, 3, 15), (31, 26, 12), (8, 26, 31), (14, 4, 18), (24, 8, 24)]
SUN: list[Colour] = [blend([(31, 30, 14), (31, 19, 7), (31, 6, 17)], i, 12) for i in range(12)] + [(31, 31, 31), (17, 16, 27)]
INK, STEEL, SILVER, WHITE, CYAN, BLUE, NAVY, RED, MAROON, YELLOW, ORANGE, PINK, PURPLE, TYRE, MINT = range(1, 16)
SPRITES: list[Colour] = [
    (1, 0, 4), (10, 11, 17), (21, 23, 28), (31, 31, 31), (8, 29, 31), (4, 15, 29), (3, 6, 18), (31, 5, 7),
    (17, 1, 7), (31, 29, 10), (31, 17, 4), (31, 11, 25), (17, 4, 22), (4, 4, 8), (14, 31, 20),
]

# The left half of the rider, seen from behind. Digits are colours in hexadecimal.
RIDER = """
.........344
........3444
........3455
........2355
.........233
......667777
....66666655
...666766665
..667.766665
..67..766665
.367..776665
2332...77665
.22...377776
.....3677777
....36677333
....66773444
....6673c888
....67738aaa
....77.23888
....27.52222
...332.5eeee
...322.5e2ee
...22..5eeee
.......5e2ee
.......5eeee
.......6e2ee
.......6eeee
........eeee
.........eee
""".split()


def scatter(a: int, b: int) -> int:
    """A fixed pseudo-random byte for each point."""
    mixed = (a * 374761393 + b * 668265263) & 0xFFFFFFFF
    return (mixed ^ mixed >> 13) * 1274126177 >> 16 & 0xFF


def floor(x: int, y: int) -> int:
    side = abs(2 * x - 1023) // 2
    if side < 52:
        return 8 if side in (10, 30) and y % 32 < 12 else 4 + y // 32 % 2
    if side < 58:
        return 6 if 53 <= side < 56 and y % 32 < 24 else 7
    return (2, 3, 1)[min(x % 32, -x % 32, y % 32, -y % 32, 2)]


def city(x: int, y: int) -> int:
    block = x // 8
    top = 96 - (4 if 12 <= block < 20 else 8) - scatter(block, 3) % (5 if 11 <= block < 21 else 24)
    if y >= top:
        lit = x % 8 in (2, 5) and y % 4 == 1 and y > top + 1 and scatter(x % 16, y % 8) < 150
        return 3 + block % 2 if lit else 2 if y == top or x % 8 == 0 else 1
    ridge = 62 + abs((x + 16) % 64 - 32) * 3 // 4 if abs(x - 128) > 48 else 96
    return 0 if y < ridge else 6 if y == ridge else 5


def sky(x: int, y: int) -> int:
    if (2 * x - 255) ** 2 * 64 // 49 + (2 * y - 143) ** 2 < 88 ** 2:
        return 0 if y > 58 and y % 8 < (y - 52) // 10 else 1 + min((y - 28) // 5, 11)
    twinkle = scatter(x // 8, y // 8)
    return 13 + twinkle % 2 if y < 56 and twinkle < 44 and (x % 8, y % 8) == (twinkle % 3 * 3, twinkle % 4 * 2) else 0


def barrier(u: float, v: float) -> int:
    if v > 0.62:
        return 0
    if v < 0.14:
        return STEEL if 0.55 < abs(u) < 0.85 else 0
    if v > 0.54:
        return PINK
    return MAROON if v < 0.21 else WHITE if (abs(u) + v * 2) % 0.66 < 0.22 else RED


def cell(u: float, v: float) -> int:
    reach = abs(u) * 1.7 + abs(v - 0.5) * 2.4
    if reach > 1:
        return 0
    return WHITE if reach < 0.3 else (YELLOW, MINT, ORANGE, YELLOW)[(u > 0) + 2 * (v < 0.5)] if reach < 0.8 else YELLOW


def pylon(u: float, v: float) -> int:
    if abs(u) > (0.35 if v < 0.1 else 0.2):
        return 0
    return WHITE if v > 0.88 else CYAN if v > 0.62 else BLUE if u < 0 else NAVY


def blast(u: float, v: float) -> int:
    reach = u * u + (2 * v - 1) ** 2 + scatter(int(u * 6 + 9), int(v * 12)) / 600
    return (WHITE, YELLOW, ORANGE, RED, 0)[min(int(reach * 4), 4)]


def shadow(u: float, v: float) -> int:
    return INK if u * u * 3 + (v * 9 - 1) ** 2 < 1 else 0


def scaled(shape: Shape, size: int, box: int) -> Picture:
    """`shape` (u from -1 to 1, v from 0 up to 1) standing in the middle of a square sprite."""
    def shade(x: int, y: int) -> int:
        u, v = (2 * x + 1 - box) / size, (box - y - 0.5) / size
        return shape(u, v) if abs(u) < 1 and v < 1 else 0
    return paint(box, box, shade)


def rider(lean: int) -> Picture:
    def shade(x: int, y: int) -> int:
        column = x - 4 - lean * (30 - y) // 8
        if not (2 <= y < 31 and 0 <= column < 24):
            return 0
        return int((RIDER[y - 2] + RIDER[y - 2][::-1])[column].replace(".", "0"), 16)
    return outlined(paint(32, 32, shade), INK)


def logo(x: int, y: int) -> int:
    chrome = [WHITE] * 3 + [CYAN] * 4 + [BLUE] * 3 + [WHITE] + [PURPLE] * 3 + [PINK] * 5 + [YELLOW] * 2
    return chrome[y - 5] if inked("SUPERCYCLE", (x - 9 + (y - 16) // 3) // 3, (y - 5) // 3, 7) else 0


def banner(text: str) -> Picture:
    left = (98 - 8 * len(text)) // 2
    return outlined(paint(96, 16, lambda x, y: (WHITE if y < 8 else YELLOW) * inked(text, x - left, (y - 1) // 2)), INK)


def sprite_sheet() -> Picture:
    """Eight rows of four 32x32 cells. draw.s names the tile numbers."""
    sheet = paint(128, 256, lambda x, y: 0)
    for column, picture in enumerate([rider(0), rider(1), scaled(shadow, 32, 32), scaled(blast, 32, 32)]):
        blit(sheet, picture, 32 * column, 0)
    for row, shape in enumerate([barrier, cell, pylon], 1):
        for step, size in enumerate(SIZES[:3]):
            blit(sheet, scaled(shape, size, 32), 32 * step, 32 * row)
        for step, size in enumerate(SIZES[3:]):
            blit(sheet, scaled(shape, size, 16), 96 + step % 2 * 16, 32 * row + step // 2 * 16)
    title = outlined(outlined(paint(256, 32, logo), NAVY), INK)
    blit(sheet, [row[:128] for row in title], 0, 128)
    blit(sheet, [row[128:] for row in title], 0, 160)
    blit(sheet, banner("PRESS START"), 0, 192)
    blit(sheet, banner("GAME OVER"), 0, 208)
    blit(sheet, banner("PAUSED"), 0, 224)
    return sheet


def lower_vram() -> bytes:
    """Mode 7: the map in the low bytes, the tiles in the high ones."""
    known: list[bytes] = []
    strip = bytes(index_of(bytes(sum(tile, [])), known) for tile in tiles(paint(1024, 64, floor)))
    return bytes(byte for pair in zip(strip * 16, b"".join(known).ljust(0x4000, b"\0")) for byte in pair)


def upper_vram() -> bytes:
    """Words $4000 sky tiles, $5000 font, $5400 city map, $5800 sun map, $5C00 text map, $6000 sprites."""
    known = [bytes(32)]
    maps = [words(index_of(planar(tile, 4), known) | palette << 10 for tile in tiles(paint(256, 96, shade)))
            for palette, shade in ((2, city), (3, sky))]
    assert len(known) <= 256
    letters = [paint(8, 8, lambda x, y: (1 if y < 4 else 2) if inked(chr(code), x, y) else 3 * inked(chr(code), x - 1, y - 1))
               for code in range(128)]
    return (b"".join(known).ljust(0x2000, b"\0") + b"".join(planar(letter, 2) for letter in letters)
            + b"".join(layer.ljust(0x800, b"\0") for layer in [*maps, b""])
            + b"".join(planar(tile, 4) for tile in tiles(sprite_sheet())))


def cgram() -> bytes:
    colours: list[Colour] = [(0, 0, 0)] * 256
    text = [(31, 31, 31), (14, 28, 31), (1, 0, 4)]
    hearts = [(31, 16, 24), (31, 6, 14), (1, 0, 4)]
    for start, palette in ((1, FLOOR), (17, text), (21, hearts), (33, CITY), (49, SUN), (129, SPRITES)):
        colours[start:start + len(palette)] = palette
    return words(map(bgr555, colours))


def files() -> dict[str, bytes]:
    return {"lower.vram": lower_vram(), "upper.vram": upper_vram(), "colours.cgram": cgram()}
