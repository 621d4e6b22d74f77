"""The Flex Template's entry point. It gets each parameter as `--name=value`, among Beam's own options."""

import argparse
import sys

from pagebeam.cli import main

NAMES = ("out", "config", "base_url", "with", "without", "languages")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in ("inputs", *NAMES):
        parser.add_argument(f"--{name}", default="")
    given, beam = parser.parse_known_args()
    flags = [f"--{name.replace('_', '-')}={value}" for name in NAMES if (value := getattr(given, name))]
    sys.exit(main(["watch" if "--streaming" in beam else "run", given.inputs, *flags, "--", *beam]))
