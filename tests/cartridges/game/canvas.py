"""Indexed pictures, a 5x7 font, and the PPU's tile and colour formats."""

from collections.abc import Callable, Iterable

Colour = tuple[int, int, int]
Picture = list[list[int]]

# Seven rows of five bits, one base-32 digit a row.
GLYPHS = {
    "0": "ehjlphe", "1": "4c4444e", "2": "eh1248v", "3": "u11e11u", "4": "26aiv22", "5": "vgu11he",
    "6": "egguhhe", "7": "v124888", "8": "ehhehhe", "9": "ehhf11e", "A": "ehhvhhh", "B": "uhhuhhu",
    "C": "fgggggf", "D": "uhhhhhu", "E": "vgguggv", "G": "fggjhhf", "I": "e44444e", "L": "ggggggv",
    "M": "hrllhhh", "O": "ehhhhhe", "P": "uhhuggg", "R": "uhhukih", "S": "fgge11u", "T": "v444444",
    "U": "hhhhhhe", "V": "hhhhha4", "Y": "hha4444", "*": "avvve40",
}


def paint(width: int, height: int, shade: Callable[[int, int], int]) -> Picture:
    return [[shade(x, y) for x in range(width)] for y in range(height)]


def blit(target: Picture, source: Picture, left: int, top: int) -> None:
    for y, row in enumerate(source):
        target[top + y][left:left + len(row)] = row


def inked(text: str, x: int, y: int, pitch: int = 8) -> bool:
    """Whether the bold form of `text` covers a pixel."""
    if not (0 <= y < 7 and 0 <= x < len(text) * pitch):
        return False
    row = int(GLYPHS.get(text[x // pitch], "0000000")[y], 32)
    return bool((row << 3 | row << 2) & 0x80 >> x % pitch)


def outlined(picture: Picture, colour: int) -> Picture:
    def shade(x: int, y: int) -> int:
        near = any(any(row[max(x - 1, 0):x + 2]) for row in picture[max(y - 1, 0):y + 2])
        return picture[y][x] or (colour if near else 0)
    return paint(len(picture[0]), len(picture), shade)


def tiles(picture: Picture) -> list[Picture]:
    return [[row[x:x + 8] for row in picture[y:y + 8]]
            for y in range(0, len(picture), 8) for x in range(0, len(picture[0]), 8)]


def planar(tile: Picture, depth: int) -> bytes:
    return bytes(sum((pixel >> (pair + plane) & 1) << (7 - x) for x, pixel in enumerate(row))
                 for pair in range(0, depth, 2) for row in tile for plane in (0, 1))


def index_of(tile: bytes, known: list[bytes]) -> int:
    if tile not in known:
        known.append(tile)
    return known.index(tile)


def words(values: Iterable[int]) -> bytes:
    return b"".join((value & 0xFFFF).to_bytes(2, "little") for value in values)


def bgr555(colour: Colour) -> int:
    return colour[0] | colour[1] << 5 | colour[2] << 10


def blend(stops: list[Colour], step: int, steps: int) -> Colour:
    """The colour `step` of the way along a gradient."""
    index, part = divmod(step * (len(stops) - 1), steps)
    red, green, blue = (a + ((b - a) * part + steps // 2) // steps for a, b in zip(stops[index], stops[index + 1]))
    return red, green, blue
