"""The Flex Template's entry point. It gets each parameter as `--name=value`, among Beam's own options."""

import argparse
import sys

from pagebeam.cli import main

NAMES = ("out", "config", "base_url", "with", "without", "languages", "interval", "subscription")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for name in ("inputs", "streaming", *NAMES):
        parser.add_argument(f"--{name}", default="", nargs="?", const="true" if name == "streaming" else "")
    given, beam = parser.parse_known_args()
    flags = [f"--{name.replace('_', '-')}={value}" for name in NAMES if (value := getattr(given, name))]
    is_stream = given.streaming.lower() == "true" or bool(given.subscription)
    sys.exit(main(["watch" if is_stream else "run", given.inputs, *flags, "--", *beam, *["--streaming"] * is_stream]))
