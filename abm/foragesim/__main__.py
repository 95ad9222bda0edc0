"""`python -m foragesim` is the `foragesim` command."""

from foragesim.cli import main

main()
