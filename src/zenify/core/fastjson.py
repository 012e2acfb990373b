"""JSON without `import json`, which costs as much as starting the interpreter. Results equal those of `json`."""

from _json import encode_basestring_ascii, make_scanner


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = make_scanner(_Options())  # type: ignore[arg-type]


def loads(data: bytes) -> object:
    text = data.decode(errors="replace").removeprefix("\ufeff").strip(" \t\r\n")
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except (StopIteration, SystemError):  # how the scanner reports bad text until `json` is loaded
        pass
    import json

    return json.loads(text)


def dumps(value: object) -> bytes:
    return _encode(value).encode()


def _encode(value: object) -> str:
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, list):
        return "[" + ",".join(map(_encode, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join([f"{_encode(key)}:{_encode(item)}" for key, item in value.items()]) + "}"
    import json

    return json.dumps(value, default=str)
