"""`python -m statwright`."""

import sys

from statwright.cli.main import main

sys.exit(main())
