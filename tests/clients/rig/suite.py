"""Runs the tests as unittest does, and then each failed one once more."""

import sys
import unittest


def run(arguments: list[str]) -> list[str]:
    """The ids of the tests that failed."""
    program = unittest.main(module=None, argv=["run", "-v", *arguments], exit=False)
    if program.result.testsRun == 0:
        sys.exit("no test ran")
    failed = program.result.failures + program.result.errors
    # A subtest's id has its parameters after a blank.
    return sorted({test.id().split()[0] for test, _ in failed})


if __name__ == "__main__" and (first := run(sys.argv[1:])):
    print("Running again:", *first, sep="\n  ", file=sys.stderr)
    sys.exit(1 if run(first) else 0)
