"""One TOML file's contents. Hooks read them from a cache, since importing `tomllib` would triple their time."""

import os

from zenify.core import fastjson, files, folders
from zenify.core.fields import Fields

MAX_BYTES = 256_000  # a real file is under 2 KB, and a workspace's is untrusted
MAX_KEY_PARTS = 8  # ours have three at most, and tomllib's time and memory grow with the square of the number
MAX_ENTRIES = 5_000  # a hundred times our keys; a hook would go through them all on every call
# Strings and comments, in which a dot or an equals sign means nothing.
_QUOTED = r"""(?sx) \"\"\"(?:[^"\\]|\\.|"(?!""))*+"{0,5} | '''(?:[^']|'(?!''))*+'{0,5}
    | "(?:[^"\\\n]|\\.)*+"? | '[^'\n]*+'? | \#[^\n]*+"""


def parse(path: str) -> Fields:
    """`values` holds the file's tables, or `problem` says why it cannot be read."""
    import tomllib

    try:
        with files.open_regular(path) as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            return Fields({"problem": f"is over {MAX_BYTES:,} bytes"})
        content = data.decode("utf-8-sig")
        if problem := _too_costly(content):
            return Fields({"problem": problem})
        # The values pass through JSON, so that a cached result and a fresh one are the same.
        return Fields.parse(fastjson.dumps({"values": tomllib.loads(content)}))
    except OSError as error:
        return Fields({"problem": f"cannot be read: {error.strerror}"})
    except UnicodeDecodeError:
        return Fields({"problem": "is not UTF-8 text; save it as UTF-8"})
    except RecursionError:
        return Fields({"problem": "is nested too deeply"})
    except ValueError as error:
        return Fields({"problem": f"is not valid TOML: {error}"})


def _too_costly(content: str) -> str:
    import re

    bare = re.sub(_QUOTED, "q", content)
    if re.search(r"(?:\.[ \t]*+[\w-]++[ \t]*+)" + f"{{{MAX_KEY_PARTS}}}", bare):
        return f"has a key of over {MAX_KEY_PARTS} parts"
    if bare.count("=") + len(re.findall(r"(?m)^[ \t]*+\[", bare)) > MAX_ENTRIES:
        return f"has over {MAX_ENTRIES:,} keys and tables"
    return ""


def parse_cached(path: str) -> Fields:
    found = os.stat(path)
    stamp = f"{path} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    cache = folders.state("config-cache", f"{found.st_dev}-{found.st_ino}.json")
    try:
        parsed = Fields.parse(files.read_if_present(cache) or b"{}")
        if parsed.text("stamp") != stamp:
            files.make_private_folder(os.path.dirname(cache))
            parsed = parse(path)
            files.write_atomic(cache, fastjson.dumps({**parsed.raw, "stamp": stamp}))
    except OSError:  # without a cache, limits still apply
        return parse(path)
    return parsed
