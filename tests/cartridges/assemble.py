"""What the cartridges' build scripts share."""

import struct
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKSUM = 0x7FDC


def assemble(source: Path, files: dict[str, bytes], debug_file: Path | None = None) -> bytes:
    """Builds main.s in `source`, which may include `files`, and fills in the checksum."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for name, data in files.items():
            (work / name).write_bytes(data)
        subprocess.run(["ca65", "-g", "-I", work, "--bin-include-dir", work, "-o", work / "main.o", "main.s"],
                       cwd=source, check=True)
        subprocess.run(["ld65", "-C", "lorom.cfg", "-o", work / "image", "--dbgfile", debug_file or work / "debug",
                        work / "main.o"], cwd=source, check=True)
        image = bytearray((work / "image").read_bytes())
    # What lies past the largest power of two is mirrored up to the next.
    whole = 1 << len(image).bit_length() - 1
    total = (sum(image[:whole]) + sum(image[whole:]) * (whole // max(len(image) - whole, 1))) & 0xFFFF
    image[CHECKSUM:CHECKSUM + 4] = struct.pack("<HH", total ^ 0xFFFF, total)
    return bytes(image)


def build_or_check(source: Path, files: dict[str, bytes]) -> None:
    """Writes the image beside `source`, or with --check compares it with a fresh build.

    With --debug FOLDER, writes the image and ld65's debug file there instead.
    """
    if len(sys.argv) == 3 and sys.argv[1] == "--debug":
        stem = Path(sys.argv[2]).resolve() / source.name
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".sfc").write_bytes(assemble(source, files, stem.with_suffix(".dbg")))
        return
    image, path = assemble(source, files), source.with_suffix(".sfc")
    if sys.argv[1:] != ["--check"]:
        path.write_bytes(image)
    elif path.read_bytes() != image:
        sys.exit(f"{path} does not match its source: run {source / 'build.py'}")
