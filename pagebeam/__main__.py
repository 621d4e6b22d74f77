"""`python -m pagebeam`."""

import sys

from pagebeam.cli import main

if __name__ == "__main__":
    sys.exit(main())
