"""Runs the test classes side by side, and then each failed test once more, alone."""

import argparse
import io
import os
import sys
import time
import unittest
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

# Clients spend much of their time waiting, so there is one more than there are cores.
WORKERS = len(os.sched_getaffinity(0)) + 1


def tests_in(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from tests_in(test)
        else:
            yield test


def chosen_by_class() -> list[list[str]]:
    """The ids of the tests that the arguments name, with the largest class first."""
    parser = argparse.ArgumentParser(prog="run")
    parser.add_argument("names", nargs="*", help="modules, classes or tests; all by default")
    parser.add_argument("-k", default="", metavar="TEXT", help="only tests whose id has this text")
    arguments = parser.parse_args()
    loader = unittest.TestLoader()
    suite = loader.loadTestsFromNames(arguments.names) if arguments.names else loader.discover(".")
    if loader.errors:
        sys.exit("\n".join(map(str, loader.errors)))
    classes: dict[type, list[str]] = {}
    for test in tests_in(suite):
        if arguments.k in test.id():
            classes.setdefault(type(test), []).append(test.id())
    return sorted(classes.values(), key=len, reverse=True)


def run(ids: list[str]) -> list[str]:
    """Gives the ids of the tests that failed."""
    output = io.StringIO()
    suite = unittest.TestLoader().loadTestsFromNames(ids)
    result = unittest.TextTestRunner(output, verbosity=2).run(suite)
    print(output.getvalue(), file=sys.stderr, flush=True)
    failed = set()
    for test, _ in result.failures + result.errors:
        # A subtest's id has its parameters after a blank.
        name = test.id().split()[0]
        # Where the class could not be set up, none of its tests ran.
        failed.update([name] if name in ids else ids)
    return sorted(failed)


def main() -> int:
    started = time.monotonic()
    classes = chosen_by_class()
    if not classes:
        sys.exit("no test has such a name")
    with ProcessPoolExecutor(WORKERS) as pool:
        failed = [name for names in pool.map(run, classes) for name in names]
    if failed:
        print("Running again:", *failed, sep="\n  ", file=sys.stderr)
        failed = run(failed)
    seconds = time.monotonic() - started
    count = sum(map(len, classes))
    print(f"{count} tests in {seconds:.0f} s, of which {len(failed)} failed.", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
