"""The log of a plan's shares, with a line that a killed statusline left torn."""

from pathlib import Path

from zenify.host import plan_limits


def test_it_opens_whole(box, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/home/ada/.claude")
    box.write(box.state / "plan/-home-ada--claude.jsonl", (Path(__file__).parent / "plan-v1/shares.jsonl").read_bytes())
    assert [(share.kind, share.percent, share.resets, share.seen) for share in plan_limits.kept()] == [
        ("five_hour", 62, 1798618800, 1798615173),
        ("seven_day", 31, 1798815600, 1798615173),
        ("spend_limit", 104, 1798761600, 1798615999),
    ]
