"""A mod and digests of version 1 are still understood. Add a folder for a new format; never edit this one."""

from pathlib import Path

from tests.support import history

V1 = Path(__file__).with_name("fold-v1")


def test_the_installed_mod_gets_an_answer_that_follows_the_chain(box):
    history.append(box.root / "earlier.jsonl", history.prompt("Port the parser"))
    box.write(box.root / "later.jsonl", (V1 / "later.jsonl").read_bytes())
    answer = box.hook("fold", (V1 / "question.json").read_text().replace("/ROOT", str(box.root)).encode())
    digest, call, result = answer["messages"]
    assert "» Port the parser\n» Now the lexer\n" in digest["text"]
    assert (call["toolUses"][0]["tool_use_id"], result) == ("t1", {"handle": "h3"})
    assert answer["line"].startswith("znf fold: 121k")
