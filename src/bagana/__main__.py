"""`python -m bagana`."""

from bagana.cli.main import main

main()
