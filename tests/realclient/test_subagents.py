import pytest

from tests.support import realhost, script

RULE = "at most 40 lines"


@pytest.mark.parametrize("kind", ["general-purpose", "Explore"])
def test_the_rule_reaches_the_subagent_alone_and_its_report_counts_once(box, host, kind):
    long_report = "\n".join(["a line of findings " * 5] * 41).strip()
    run = host.run([script.delegate("look", kind), script.bash("seq 3000"), long_report])
    assert [RULE in script.messages(request) for request in run.requests] == [False, True, True, False]
    (report,) = box.json("observe", "report")["sessions"]
    assert (report["dispatches"], report["returns"], report["returns_over"]) == (1, 1, 1)
    assert (report["tool_calls"], report["returned_bytes"]) == (1, len(long_report))
    if realhost.is_at_least(realhost.PINNED):  # the frame around a report differs from version to version
        assert report["tool_bytes"] == pytest.approx(len(realhost.text_of(run.results[0])), rel=0.03)


def test_a_background_report_is_counted_when_it_returns(box, host):
    # The brackets keep the command from finding itself.
    until_it_returns = script.bash("until grep -rqs '<result>short [r]eport' ~/.claude/projects; do sleep 0.03; done")

    def by_speaker(request):
        return "short report" if RULE in script.messages(request) else until_it_returns

    run = host.run([script.delegate("look", background=True), by_speaker, by_speaker])
    assert "short report" in run.seen
    (report,) = box.json("observe", "report")["sessions"]
    assert (report["dispatches"], report["returns"], report["returns_over"], report["returned_bytes"]) == (1, 1, 0, 12)
