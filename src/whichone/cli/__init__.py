"""The command line: arguments and printing. Commands import what they need when they run."""
