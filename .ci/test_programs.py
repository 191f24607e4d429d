"""Reads Cargo's JSON messages, and prints each test program after its package's folder, a line each."""

import json
import sys
from pathlib import Path


def main() -> None:
    for message in map(json.loads, sys.stdin):
        if message.get("executable") and message["profile"]["test"]:
            print(Path(message["manifest_path"]).parent, message["executable"], sep="\n")


if __name__ == "__main__":
    main()
