"""Print this Python's path, if it will do. Any version may run this, so it uses only the oldest syntax."""

import json
import os
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(1)

# Past a version manager's slow shim, and past an environment that belongs to one project.
path = sys._base_executable.replace(os.sep, "/")
# PowerShell reads a pipe in the console's code page, which JSON's escapes survive.
sys.stdout.buffer.write(json.dumps(path).encode() if "--json" in sys.argv else os.fsencode(path))
