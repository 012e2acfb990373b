"""A record of version 1 is still followed. Add a folder for a new format; never edit this one."""

from pathlib import Path

from tests.support import history

V1 = Path(__file__).with_name("fold-v1")


def test_the_chain_is_followed_from_its_opening_line(box):
    history.append(box.root / "earlier.jsonl", history.prompt("Port the parser"))
    later = box.write(box.root / "later.jsonl", (V1 / "later.jsonl").read_bytes())
    assert "» Port the parser\n» Now the lexer\n" in box.zenify("digest", later).stdout
