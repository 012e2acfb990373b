import sys

if not sys.flags.safe_path:
    del sys.path[0]  # `-m` put the current folder there, where any file could stand in for a module

from zenify.entry import main

main()
