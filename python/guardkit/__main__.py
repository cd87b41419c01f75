"""`python -m guardkit`."""

import sys

from guardkit._cli import main

if __name__ == "__main__":
    sys.exit(main())
