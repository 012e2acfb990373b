"""The lighter start and the warm cache, in the real client."""

import json
import time

import pytest

from tests.support import managed, realhost, script
from tests.support.folding import FOLD, REQUEST, command, shorten_the_cache, transcript, work
from tests.support.script import bash, context_of
from zenify.auto.light_start import TOOLS

pytestmark = pytest.mark.since("2.1.339")
LIFE_SECONDS = 4


@pytest.fixture(autouse=True)
def auto(box, host, installed):
    box.zenify("auto", "on", "--budget", "120k")


def in_view(request):
    return [tool["name"] for tool in request["tools"] if not tool.get("defer_loading")]


def allow_two_renewals(box):
    """By making a read dearer."""
    rates = "input = 4\noutput = 20\ncache_read = 0.6\nwrite_5m = 5\nwrite_1h = 8\n"
    box.write(box.config, "".join(f'[prices."claude-opus-{version}"]\n{rates}' for version in ("5-5", "5-6")))


def loading(*tools):
    return [("ToolSearch", {"query": f"select:{','.join(tools)}"})]


def test_the_first_request_is_a_fifth_smaller_or_more_and_the_key_turns_that_off(box, host):
    def first():
        with host.terminal() as terminal:
            return terminal.send(REQUEST, ["ok"]).requests[0]

    light = first()
    box.zenify("config", "set", "fold.light_start", "false")
    usual = first()
    assert set(in_view(usual)) - set(in_view(light)) == set(TOOLS)
    assert [tool for tool in TOOLS if tool not in script.words(light)] == [], "each is still named"
    assert realhost.tokens(light) < 0.8 * realhost.tokens(usual)


def test_the_tools_do_not_move_within_a_conversation(box, host):
    began = host.run([bash("true"), "ok"], prompt=REQUEST).requests
    box.zenify("config", "set", "fold.light_start", "false")
    resumed = host.run(["ok"], "--continue").requests[0]
    assert in_view(resumed) == in_view(began[0])
    assert script.words(began[1]).startswith(script.words(began[0]))
    assert script.words(resumed).startswith(script.words(began[0]))


def test_under_managed_settings_the_start_is_lighter_only_if_auto_says_so(box, host, monkeypatch):
    box.write(managed.folder(box, host, monkeypatch) / "managed-settings.json", '{"cleanupPeriodDays": 20}')
    box.zenify("auto", "on")
    first = host.run(["ok"], prompt=REQUEST).requests[0]
    assert ("Workflow" not in in_view(first)) == ("light_start" in box.json("auto")["capabilities"])


def test_a_loop_a_workflow_a_review_and_a_team_still_work(box, host):
    host.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    source = "export const meta = {name: 'w', description: 'd'}\nreturn 1"
    jobs = [
        (
            "/loop check the build",
            "ScheduleWakeup",
            {"delaySeconds": 1200, "reason": "wait", "prompt": "/loop check the build", "noop": True},
        ),
        ("Review this, and report the findings", "ReportFindings", {"findings": []}),
        ("Who is on the team?", "ListAgents", {}),
        ("Run a workflow", "Workflow", {"script": source}),
    ]
    with host.terminal(allow=",".join([*TOOLS, "ToolSearch", "Bash", "Skill"])) as terminal:
        for prompt, tool, given in jobs:
            run = terminal.send(prompt, [loading(tool), [(tool, given)], "done"])
            assert tool not in in_view(run.requests[0])
            assert tool in [offered["name"] for offered in run.requests[1]["tools"]]
            result = script.last_result(run.requests[2])
            assert not result.get("is_error"), result


def test_an_idle_cache_is_renewed_a_few_times_out_of_the_conversations_sight_and_each_is_counted(box, host):
    allow_two_renewals(box)
    shorten_the_cache(LIFE_SECONDS)
    with host.terminal() as terminal:
        last = terminal.send(REQUEST, [bash("true"), "Ported."]).requests[-1]
        terminal.wait(lambda: transcript(box).read_bytes().count(b'"purpose":"warm"') == 2)
        time.sleep(2 * LIFE_SECONDS)
        command(terminal, "/znf", "2 renewals so far")
        assert len(host.renewals) == 2
        assert "znf warm" not in terminal.send("go on", ["ok"]).seen
    assert [host.renewals[0][key] for key in ("system", "tools")] == [last[key] for key in ("system", "tools")]
    assert box.json("cost")["context"]["renewals"] == 2


def test_an_agent_that_waits_for_its_own_command_is_kept_warm_for_longer(box, host):
    allow_two_renewals(box)
    shorten_the_cache(LIFE_SECONDS)
    waits = "until [ $(cat ~/.claude/projects/*/*.jsonl | grep -c 'purpose.:.war[m]') -ge 3 ]; do sleep 0.2; done"
    run = host.run([bash(waits, timeout=40_000), "done"])
    assert not run.results[-1].get("is_error")
    assert len(host.renewals) >= 3


def test_after_the_last_renewal_a_large_context_has_its_notes_and_is_folded_on_the_users_return(box, host):
    allow_two_renewals(box)
    shorten_the_cache(LIFE_SECONDS)
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, 90_000, "Ported.")])
        terminal.wait(lambda: host.note_requests)
        time.sleep(2 * LIFE_SECONDS)
        assert FOLD in terminal.send("I am back", [context_of(host, None, "ok")]).seen
    assert (len(host.renewals), len(host.note_requests)) == (1, 1)


def test_a_renewal_that_was_no_cache_read_is_the_last_and_the_user_is_told(box, host):
    shorten_the_cache(LIFE_SECONDS)
    answer = host.next_turn

    def missing(request):
        is_renewal = "znf warm:" in json.dumps(request["messages"][-1])
        host.usage = {"cache_read_input_tokens": 0, "cache_creation_input_tokens": 20_000} if is_renewal else {}
        return answer(request)

    host.next_turn = missing
    with host.terminal() as terminal:
        terminal.send(REQUEST, ["Ported."])
        terminal.wait(lambda: "no longer kept warm" in terminal.text())
        terminal.send("go on", ["ok"])
        time.sleep(2 * LIFE_SECONDS)
    assert len(host.renewals) == len(box.errors()) == 1


def test_a_command_that_has_outlived_a_turn_is_not_waited_for(box, host):
    allow_two_renewals(box)
    shorten_the_cache(LIFE_SECONDS)
    with host.terminal() as terminal:
        terminal.send(REQUEST, [bash("sleep 60", run_in_background=True), "The server is up."])
        terminal.wait(lambda: len(host.renewals) >= 3)
        terminal.send("Thanks", ["ok"])
        before = len(host.renewals)
        time.sleep(3 * LIFE_SECONDS)
    assert len(host.renewals) - before <= 2
