"""JSON without `import json`, which costs as much as starting the interpreter. Results equal those of `json`."""

from _json import encode_basestring_ascii, make_encoder, make_scanner


class _Options:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = make_scanner(_Options())  # type: ignore[arg-type]
# This is the encoder of `json.dumps(value, default=str, separators=(",", ":"), check_circular=False)`.
_encode = make_encoder(None, str, encode_basestring_ascii, None, ":", ",", False, False, True)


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
    return "".join(_encode(value, 0)).encode()
