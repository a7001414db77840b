"""`python -m berm`, which is the same as the command `berm`."""

import sys

from berm._program import main

if __name__ == "__main__":
    sys.exit(main())
