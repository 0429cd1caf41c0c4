"""`python -m zelda`, for where the `zelda` command is not on PATH."""

import sys

from zelda.cli.main import main

sys.exit(main())
