"""Lets launchers such as torchrun start the command line as `-m whichone`."""

from whichone.cli.main import main

main()
