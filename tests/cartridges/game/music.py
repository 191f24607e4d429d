"""The tune and the effects, compiled to the streams of S-DSP register writes that driver.s plays."""

import math

END_OF_STEP, END_OF_SONG = b"\x80", b"\xFF"
LEAD, BASS, ARPEGGIO, KICK, SNARE, HAT, EFFECT, CRASH = range(8)
KON, FLG = 0x4C, 0x6C
NOISE_RATE = 0x1E

# A bar a line: the chord's notes, then sixteen steps of melody.
SONG = """
A2 C3 E3 | E5 . . A5 . . B5 . C6 . . B5 . . A5 .
F2 A2 C3 | C6 . . . . . A5 . F5 . . . A5 . C6 .
C3 E3 G3 | G5 . . E5 . . G5 . C6 . . D6 . . E6 .
G2 B2 D3 | D6 . . . . . B5 . G5 . . . . . . .
A2 C3 E3 | E5 . . A5 . . B5 . C6 . . D6 . . E6 .
F2 A2 C3 | F6 . . E6 . . C6 . A5 . . . C6 . D6 .
D3 F3 A3 | F6 . . D6 . . A5 . D6 . . E6 . . F6 .
E2 G#2 B2 | E6 . . . . . B5 . G#5 . . . B5 . . .
F2 A2 C3 | A5 . A5 . C6 . A5 . F6 . . . E6 . C6 .
G2 B2 D3 | B5 . B5 . D6 . B5 . G6 . . . F6 . D6 .
E2 G2 B2 | E6 . . . B5 . . . G5 . B5 . E6 . D6 .
A2 C3 E3 | C6 . . B5 . . A5 . . . . . E5 . G5 .
F2 A2 C3 | A5 . . C6 . . F6 . E6 . . C6 . . A5 .
G2 B2 D3 | B5 . . D6 . . G6 . F6 . . D6 . . B5 .
A2 C3 E3 | A5 . . . . . E6 . . . . . C6 . B5 .
E2 G#2 B2 | B5 . . . G#5 . . . E5 . . . . . . .
"""


def brr(wave: list[float], looped: bool) -> bytes:
    """Unfiltered BRR blocks of samples between -1 and 1."""
    out = bytearray()
    for start in range(0, len(wave), 16):
        block = wave[start:start + 16]
        shift = next((s for s in range(11) if max(map(abs, block)) * 2048 <= 1 << s), 11)
        nibbles = [round(sample * 7 * 2048 / (1 << shift)) & 15 for sample in block]
        out.append(shift << 4 | (1 + 2 * looped if start + 16 == len(wave) else 0))
        out += bytes(high << 4 | low for high, low in zip(nibbles[::2], nibbles[1::2]))
    return bytes(out)


def tone(length: int, harmonics: list[float]) -> bytes:
    wave = [sum(level * math.sin(math.tau * n * (i + 0.25) / length) for n, level in enumerate(harmonics, 1))
            for i in range(length)]
    peak = max(map(abs, wave))
    return brr([sample / peak for sample in wave], True)


def pitch(voice: int, note: str, octaves: int = 0) -> bytes:
    semitone = "C C# D D# E F F# G G# A A# B".split().index(note[:-1]) + 12 * (int(note[-1]) + octaves)
    hertz = 440 * 2 ** ((semitone - 57) / 12)
    rate = round(hertz * (64 if voice == BASS else 32) * 4096 / 32000)
    return bytes([voice << 4 | 2, rate & 0xFF, voice << 4 | 3, rate >> 8])


def instrument(voice: int, left: int, right: int, sample: int, adsr: int) -> bytes:
    values = [left, right, 0, 0x10, sample, adsr >> 8, adsr & 0xFF]
    return bytes(byte for register, value in enumerate(values) for byte in (voice << 4 | register, value))


def set_up() -> bytes:
    """Echo writes start three steps late, once the delay left from power-on has run out."""
    master = {FLG: 0x20, 0x5C: 0, 0x5D: 0x02, 0x6D: 0xC0, 0x7D: 7, 0x0C: 0x60, 0x1C: 0x60, 0x2C: 0, 0x3C: 0, 0x0D: 0x38,
              0x2D: 0, 0x3D: 1 << SNARE | 1 << HAT | 1 << CRASH, 0x4D: 1 << LEAD | 1 << ARPEGGIO | 1 << EFFECT}
    master |= {tap << 4 | 15: level for tap, level in enumerate([0x20, 0x38, 0x20, 0, 0, 0, 0, 0])}
    voices = [(LEAD, 52, 44, 0, 0xAE91), (BASS, 70, 70, 1, 0xCF76), (ARPEGGIO, 16, 30, 2, 0xDF3A),
              (KICK, 100, 100, 3, 0x8FE0), (SNARE, 36, 36, 0, 0xDF3A), (HAT, 16, 10, 0, 0xFF1E),
              (EFFECT, 64, 64, 2, 0xBF56), (CRASH, 90, 90, 0, 0xAF75)]
    return (bytes(byte for write in master.items() for byte in write) + b"".join(instrument(*voice) for voice in voices)
            + END_OF_STEP * 3 + bytes([FLG, NOISE_RATE]) + END_OF_STEP * 2 + bytes([0x2C, 0x24, 0x3C, 0x2C]))


def song() -> bytes:
    out = b""
    for bar in SONG.strip().splitlines():
        chord, melody = (part.split() for part in bar.split("|"))
        for step, note in enumerate(melody):
            keys = 1 << ARPEGGIO
            out += pitch(ARPEGGIO, chord[(0, 1, 2, 1)[step % 4]], 2 + step // 4 % 2)
            if note != ".":
                out += pitch(LEAD, note, -1)
                keys |= 1 << LEAD
            if step % 2 == 0:
                out += pitch(BASS, chord[0], step // 2 % 2 - 1)
                keys |= 1 << BASS
            keys |= (step % 4 == 0) << KICK | (step % 8 == 4) << SNARE | (step % 4 == 2) << HAT
            out += bytes([KON, keys]) + END_OF_STEP
    return out + END_OF_SONG


def files() -> dict[str, bytes]:
    kick = [math.sin(math.tau * (i / 700 + 4 * (1 - math.exp(-i / 500)))) * (1 - i / 3200) for i in range(3200)]
    chime = bytes([KON, 1 << EFFECT]) + END_OF_STEP
    return {
        "lead.brr": tone(32, [1, 0.5, 0.4, 0.2, 0.2, 0.1]),
        "bass.brr": tone(64, [1, 0.7, 0.4, 0.3, 0.2, 0.15, 0.1]),
        "bell.brr": tone(32, [1, 0, 0.3, 0, 0.15]),
        "kick.brr": brr(kick, False),
        "set_up.dsp": set_up(),
        "song.dsp": song(),
        "collect.dsp": pitch(EFFECT, "A6") + chime,
        "jump.dsp": pitch(EFFECT, "E4") + chime,
        "crash.dsp": bytes([KON, 1 << CRASH]) + END_OF_STEP,
    }
