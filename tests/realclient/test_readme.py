import re

from tests.support import machine, realhost, script


def test_the_trial_shows_a_denial_the_statusline_and_the_question(box, host):
    readme = (machine.ROOT / "README.md").read_text(encoding="utf-8")
    assert "seq 100000 > big.log\nZENIFY_METER_CONTEXT_TOKENS=1000 claude " in readme
    box.run("sh", "-c", "seq 100000 > big.log")
    host.env["ZENIFY_METER_CONTEXT_TOKENS"] = "1000"
    log = box.workspace / "big.log"
    with host.terminal() as terminal:
        run = terminal.send(
            "Read it",
            [script.read(log), script.read(log, limit=20), script.once_recorded("ls"), script.bash("ls"), "ok"],
        )
        terminal.wait(lambda: "k/1k budget" in terminal.screen())
        assert "znf meter: context is" in terminal.screen()
        if realhost.is_at_least(realhost.PINNED):  # older hosts show a denial to the model alone
            assert "znf read-guard" in terminal.screen()
    assert re.search("znf read-guard: .*(?=`zenify peek)", readme)[0] in run.seen
    assert run.seen.count(script.QUESTION) == 1
