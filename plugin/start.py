"""Runs zenify from this checkout, as `python -I -S start.py ARGUMENTS`, with nothing installed."""

import os
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
sys.path.insert(0, os.path.join(ROOT, "src"))

import zenify  # noqa: E402

zenify.__path__.append(ROOT)  # hooks/, statusline/ and doctor/, which a build moves into the package

if __name__ == "__main__":
    from zenify.entry import main_under_plugin

    main_under_plugin()
