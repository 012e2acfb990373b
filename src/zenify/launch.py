"""The script that installed hooks run, as `python -I -S launch.py hook NAME`. Users' settings name this file.

`-S` saves the start-up cost of `site`, and leaves this package off the path. Links stay unresolved: an editable
install is a tree of links, and only that tree holds the whole package.
"""

if __name__ == "__main__":
    import gc

    gc.disable()  # the process lives for milliseconds
    import os
    import sys

    sys.path.append(os.path.dirname(os.path.dirname(__file__)))
    from zenify.entry import main

    main()
