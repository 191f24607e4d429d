"""Fails if a suite in a log of scripts/test has fewer tests than least-tests.tsv says, or is not listed there.

Usage: count_tests.py LOG [--update]
"""

import re
import sys
from pathlib import Path

LEAST = Path(__file__).with_name("least-tests.tsv")
HEADING = re.compile(r"Running (?:unittests )?(\S+) \(.*/(\w+)-\w+\)|(Doc-tests \w+)|^(Suite: .*)")
RESULT = re.compile(r"test result: ok\. (\d+) passed; 0 failed; (\d+) ignored|^(\d+) passed, 0 failed(?:, (\d+) skipped)?(?:, (\d+) known)?")


def counts(log: str) -> dict[str, int]:
    """Tests that are skipped for want of an outside ROM count, as they are still there."""
    found: dict[str, int] = {}
    suite = ""
    for line in re.sub(r"\x1b\[[0-9;]*m", "", log).splitlines():
        if heading := HEADING.search(line):
            suite = " ".join(part for part in reversed(heading.groups()) if part)
        elif result := RESULT.search(line):
            found[suite] = found.get(suite, 0) + sum(int(number) for number in result.groups() if number)
    return {suite: count for suite, count in found.items() if count > 0}


def main() -> int:
    found = counts(Path(sys.argv[1]).read_text(encoding="utf-8", errors="replace"))
    if "--update" in sys.argv:
        LEAST.write_text("".join(f"{suite}\t{count}\n" for suite, count in sorted(found.items())), encoding="utf-8")
    rows = (line.split("\t") for line in LEAST.read_text(encoding="utf-8").splitlines())
    least = {suite: int(count) for suite, count in rows}
    faults = [f"{suite}: {found.get(suite, 0)} tests, not {count}" for suite, count in least.items() if found.get(suite, 0) < count]
    faults += [f"{suite}: not in {LEAST.name}; --update adds it" for suite in found.keys() - least.keys()]
    print("\n".join(faults) or f"{sum(found.values())} tests and cases in {len(found)} suites")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
