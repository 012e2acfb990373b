"""One TOML file's contents. Hooks read them from a cache, since importing `tomllib` would triple their time."""

import os

from zenify.core import fastjson, files, folders
from zenify.core.fields import Fields

MAX_BYTES = 256_000  # a real file is under 2 KB, and a workspace's is untrusted


def parse(path: str) -> Fields:
    """`values` holds the file's tables, or `problem` says why it cannot be read."""
    import tomllib

    try:
        with files.open_regular(path) as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            return Fields({"problem": f"is over {MAX_BYTES:,} bytes"})
        # Through JSON, so that a cached result and a fresh one are the same.
        return Fields.parse(fastjson.dumps({"values": tomllib.loads(data.decode("utf-8-sig"))}))
    except OSError as error:
        return Fields({"problem": f"cannot be read: {error.strerror}"})
    except UnicodeDecodeError:
        return Fields({"problem": "is not UTF-8 text; save it as UTF-8"})
    except RecursionError:
        return Fields({"problem": "is nested too deeply"})
    except ValueError as error:
        return Fields({"problem": f"is not valid TOML: {error}"})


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
