"""The perspective: HDMA tables for the floor and the sky, and look-up tables that place sprites on the floor."""

from canvas import bgr555, blend, words

FLOOR_TOP = 96
VANISHING_LINE = 88
CAMERA_HEIGHT = 64
PIVOT_LINE = 256  # The line that would show the Mode 7 centre.
CURVES = range(-16, 17)
SIZES = [32, 26, 21, 16, 12, 8, 5]
LINES = range(FLOOR_TOP, 224)


def scale(line: int) -> int:
    """Texels per pixel, in 8.8 fixed point."""
    return CAMERA_HEIGHT * 256 // (line - VANISHING_LINE)


def bend(curve: int, line: int) -> int:
    """Pixels that a curve moves the road sideways."""
    return round(curve * 6 * max(208 - line, 0) ** 3 / 112 ** 3)


def floor_table(entries: list[bytes]) -> bytes:
    """An HDMA table that writes zeros above the floor, then one entry a line."""
    return (bytes([FLOOR_TOP]) + bytes(len(entries[0]))
            + b"".join(b"\xC0" + b"".join(entries[half:half + 64]) for half in (0, 64)) + b"\0")


def fog(line: int) -> bytes:
    density = max(40 - (line - FLOOR_TOP), 0) ** 2
    return bytes([0x20 | density * 20 // 1600, 0x80 | density * 13 // 1600])


def files() -> dict[str, bytes]:
    shear = [floor_table([words([scale(line), scale(line) * bend(curve, line) // (PIVOT_LINE - line)]) for line in LINES])
             for curve in CURVES]
    dusk = [(1, 0, 7), (5, 1, 13), (13, 3, 19), (26, 7, 19), (31, 17, 14)]
    depth = CAMERA_HEIGHT * (PIVOT_LINE - VANISHING_LINE)
    return {
        "matrix_ab.bin": b"".join(shear),
        "matrix_cd.bin": floor_table([words([0, scale(line)]) for line in LINES]),
        "fog.bin": floor_table([fog(line) for line in LINES]).replace(b"\x60\0\0", b"\x60\xE0\xE0", 1),
        "dusk.bin": b"".join(b"\2" + words([0, bgr555(blend(dusk, step, 48))]) for step in range(48)) + b"\0",
        "bend.bin": bytes(bend(curve, line) & 0xFF for curve in CURVES for line in LINES),
        "line_at_depth.bin": bytes(min(VANISHING_LINE + depth // max(z, 1), 255) for z in range(1024)),
        "size_at_line.bin": bytes(min(range(7), key=lambda i: abs(SIZES[i] * 120 - 34 * (line - VANISHING_LINE)))
                                  for line in range(256)),
    }
