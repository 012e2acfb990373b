"""The plugin in the real client, from a git marketplace: install, use, update and removal."""

import json
import re
import sys
from pathlib import Path

import pytest

import zenify
from tests.support import folding, guarded_files, machine, realhost, script, trimming
from tests.support.chat import Chat
from tests.support.folding import REQUEST, command
from tests.support.script import bash, context_of, read, saying, write
from zenify.host.settings.setup import Setup
from zenify.install import blockers
from zenify.reports.gain import installation

URL = "https://marketplace.invalid/zenify.git"  # git is told that this means the checkout
ID = "zenify@zenify"


def client(box, host, *arguments):
    done = box.run(host.binary, "plugin", *arguments, env=host.env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def publish(box, checkout):
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "A release"]):
        box.git(*arguments, cwd=checkout)


@pytest.fixture
def installed(box, host, checkout):
    """Gives the plugin's folder."""
    host.env["PATH"] = box.env["PATH"]
    publish(box, checkout)
    box.git("config", "--global", f"url.file://{checkout}.insteadOf", URL)
    client(box, host, "marketplace", "add", URL)
    client(box, host, "install", ID)
    return box.home / ".claude/plugins/cache/zenify/zenify" / zenify.__version__


@pytest.fixture
def wheels(box, host, checkout, offline):
    """The plugin's packages come through uv, which takes a tenth of pip's time. `test_checkout` tries both."""
    (box.root / "bin/uv").symlink_to(Path(sys.executable).with_name("uv"))
    box.env |= offline()
    host.env |= offline()


def output_of(run):
    return realhost.text_of(run.results[-1])


def named_command(pattern, form="{}"):
    """A turn that runs the command that zenify's last words named."""
    return lambda request: bash(form.format(re.findall(pattern, script.messages(request))[-1]))


def statusline(box):
    line = json.loads(box.settings.read_text())["statusLine"]["command"]
    done = box.run("sh", "-c", line, stdin={"context_window": {"used_percentage": 23}}, env={"NO_COLOR": "1"})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def turn_the_sandbox_on(box):
    machine.program("bwrap"), machine.program("socat")
    sandbox = {"enabled": True, "failIfUnavailable": True, "enableWeakerNestedSandbox": True}
    box.write(".claude/settings.local.json", json.dumps({"sandbox": sandbox}))


def past_the_budget(box, host):
    host.env |= realhost.WITH_TOOL_SEARCH
    host.summary = "we worked"
    work = [saying("Starting.", bash("echo EARLY-$((6*7))")), write(box.workspace / "PLAN.md", "- [ ] the lexer\n")]
    return host.run([*work, context_of(host, 140_000, bash("true")), context_of(host, None, recall_early), "done"])


def recall_early(request):
    """A turn that recalls in the way that the record names."""
    if tool := re.search(r"The tool (\S+) searches", script.messages(request)):
        return [(tool[1], {"query": "EARLY"})]
    return named_command(r"`(zenify recall) ", "{} EARLY")(request)


def test_the_client_finds_the_repository_valid(box, host):
    for target in (machine.ROOT, machine.ROOT / ".claude-plugin/plugin.json"):
        verdict = client(box, host, "validate", target).splitlines()[-1]
        assert verdict.endswith("passed") or realhost.VERSION != realhost.PINNED, "only some hosts ask for an icon"


@pytest.mark.parametrize("sandboxed", [False, True], ids=["plain", "in the sandbox"])
def test_everything_runs_at_once_with_nothing_built(box, host, installed, sandboxed):
    if sandboxed:
        turn_the_sandbox_on(box)
    host.env |= {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1"}
    log, ledger = guarded_files.log(box.workspace / "big.log"), box.workspace / "PLAN.md"
    with host.terminal() as terminal:
        turns = [read(log), named_command(r"`(zenify peek [^`]+)`"), bash("echo port $((8400+13))")]
        turns += [
            context_of(host, 200_000, script.once_recorded()),
            bash("true"),
            write(ledger, "- [ ] the lexer\n"),
            "ok",
        ]
        run = terminal.send("Port the parser", turns)
        assert "10,000 lines" in realhost.text_of(run.results[1])
        assert run.seen.count(script.QUESTION) == 1
        host.usage = {}
        assert "Goal: Port the parser" in terminal.send("/znf-where", ["ok"]).seen
        terminal.send("/clear")
        run = terminal.send("Which port?", [named_command(r"`(zenify recall) ", "{} port"), bash("zenify cost"), "ok"])
    assert "» Port the parser" in run.seen
    assert "port 8413" in realhost.text_of(run.results[0])
    assert "`! zenify --version`" in output_of(run)
    assert list(box.home.glob(".claude/plugins/data/*/packages/*")) == []


def test_what_the_sandbox_stops_the_user_can_type(box, host, installed, wheels):
    turn_the_sandbox_on(box)
    with host.terminal() as terminal:
        refusal = output_of(terminal.send("Show the configuration", [bash("zenify config"), "ok"]))
        assert "could not be saved" in refusal
        terminal.send(refusal.split("`")[1])
        terminal.wait(lambda: f"zenify {zenify.__version__}" in terminal.screen())
        assert "guard.text_bytes" in output_of(terminal.send("Again", [bash("zenify config"), "ok"]))


def test_trim_fetches_the_doctors_packages(box, host, installed, wheels):
    trimming.trim_in(box, host)


def test_in_the_sandbox_trim_names_the_step_that_lets_it_run(box, host, installed, wheels):
    turn_the_sandbox_on(box)
    with host.terminal() as terminal:
        terminal.enter("/znf-trim")
        terminal.wait(lambda: "! zenify --version" in terminal.text())
    assert box.run(installed / "bin/zenify", "--version").returncode == 0
    trimming.trim_in(box, host)


@pytest.mark.since("2.1.339")
def test_reports_in_the_session_fetch_their_packages_and_reach_no_request(box, host, installed, wheels):
    with host.terminal() as terminal:
        folding.show_reports(terminal)


def test_the_client_runs_a_hook_in_powershell(box, host, installed):
    hooks = installed / "plugin/hooks.json"
    hooks.write_text(hooks.read_text().replace('"type":', '"shell": "powershell", "type":'))
    host.env["PATH"] += f":{Path(machine.program('pwsh')).parent}"
    host.env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "DOTNET_ROOT": machine.OUTER.get("DOTNET_ROOT", "")}
    (installed / "plugin/find-python.sh").unlink()
    assert "znf read-guard:" in output_of(host.run([read(guarded_files.log(box.workspace / "big.log"))]))


@pytest.mark.parametrize("prefix", ["/", "/zenify:"])
@realhost.shows_the_line_after_a_clear
def test_the_skills_work_under_either_name(box, host, installed, prefix):
    with host.terminal() as terminal:
        terminal.send("Port the parser", [bash("true"), "ok"])
        terminal.send("/clear")
        terminal.wait(lambda: "nothing was carried over" in terminal.screen())
        (named,) = re.findall(r"/(\S+) brings the last session back", terminal.screen())
        assert "» Port the parser" in terminal.send(f"{prefix}{named} now the lexer", ["ok"]).seen
        terminal.send(f"{prefix}znf-handoff", [write(box.workspace / "PLAN.md", "- [ ] tests\n"), "Ledger: PLAN.md"])
        terminal.send("/clear")
        seen = terminal.send("go on", ["ok"]).seen
    assert ("» Port the parser" in seen, "PLAN.md" in seen) == (True, True)
    assert not re.search(r"/(zenify:)?znf-handoff", seen), "calling the skill is no request"


def test_setup_lasts_through_an_update_and_is_quiet_after_removal(box, host, checkout, installed, wheels):
    box.write(box.settings, json.dumps(json.loads(box.settings.read_text()) | {"model": "opus"}))
    run = host.run([bash("zenify install --auto")], "--permission-mode", "default", prompt="/znf-setup auto", allow="")
    assert "Every hook answered" in output_of(run)
    assert "hooks" not in json.loads(box.settings.read_text())
    assert not (box.home / ".claude/skills").exists()
    assert "ctx 23%" in statusline(box)

    for name, old, new in (
        (".claude-plugin/plugin.json", zenify.__version__, "99.0.0"),
        (
            "statusline/__init__.py",
            "    payload = events.receive()",
            "    events.send(b'new'); payload = events.receive()",
        ),
    ):
        (checkout / name).write_text((checkout / name).read_text().replace(old, new))
    publish(box, checkout)
    client(box, host, "marketplace", "update", "zenify")
    client(box, host, "update", ID)
    installed.rename(box.root / "what the client deletes later")
    run = past_the_budget(box, host)
    assert "EARLY-42" in output_of(run)
    assert len(host.summaries) == (not realhost.is_at_least("2.1.339"))
    assert statusline(box).startswith("new")
    shown = output_of(host.run([bash("zenify doctor wiring auto")]))
    assert ("installed as a plugin" in shown, "installing" in shown, "Run `" in shown) == (True, False, False), shown

    client(box, host, "uninstall", ID)
    host.summaries.clear()
    run = host.run([bash("true"), context_of(host, 140_000, bash("true")), "done"])
    assert (statusline(box), run.process.stderr, "znf" in run.seen) == ("", "", False)
    assert len(run.restarts) == (not realhost.is_at_least("2.1.287")), "an older host was given a window"


@pytest.mark.since("2.1.339")
def test_two_lines_install_everything_auto_is_opt_in_and_removal_leaves_nothing(box, host, installed):
    host.env |= {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1"}
    before = box.settings.read_bytes()
    with host.terminal() as terminal:
        command(terminal, "/znf", "since auto is off")
        assert terminal.send(REQUEST, [*folding.work(box), context_of(host, 140_000, "ok")]).restarts == []
        terminal.wait(lambda: "140k/150k budget" in terminal.screen())
        command(terminal, "/znf on", "Auto is on")
        run = terminal.send("go on", [context_of(host, None, recall_early), "ok"])
        assert (run.restarts, "my notes" in run.seen, "EARLY-42" in output_of(run)) == ([0], True, True)
        terminal.wait(lambda: "budget · 1 fold" in terminal.screen())
        doctor = box.zenify("doctor", "wiring").stdout
        assert ("installed as a plugin" in doctor, "no statusline" in doctor) == (True, False)
        command(terminal, "/znf off", "Auto is off")
        assert terminal.send("go on", [context_of(host, 140_000, bash("true")), "ok"]).restarts == []
        command(terminal, "/znf on", "Auto is on")
    assert (box.settings.read_bytes(), (box.home / ".claude/skills").exists()) == (before, False)
    client(box, host, "uninstall", ID)
    run = host.run([bash("true"), context_of(host, 140_000, bash("true")), "done"])
    assert (run.restarts, "znf" in run.seen) == ([], False)


@pytest.mark.since("2.1.339")
@pytest.mark.parametrize("own", [False, True], ids=["ours by script", "the user's own"])
def test_a_statusline_that_is_set_is_not_drawn_over_and_nothing_folds_twice(box, host, installed, own):
    if own:
        line = {"statusLine": {"type": "command", "command": "echo my own line"}}
        box.write(box.settings, json.dumps(json.loads(box.settings.read_text()) | line))
    box.zenify("install", "--auto")
    with host.terminal() as terminal:
        run = terminal.send(REQUEST, [*folding.work(box), *folding.passing(host, bash("true"), "done")])
        command(terminal, "/znf", "Last fold: 140k")
        terminal.wait(lambda: ("my own line" if own else "· 1 fold") in terminal.screen())
        assert (terminal.screen().count("ctx "), terminal.text().count("znf fold: 140k")) == (not own, 1)
    assert (len(run.restarts), len(host.note_requests), run.seen.count(folding.FOLD)) == (1, 1, 1)
    assert [tool["name"] for tool in run.requests[-1]["tools"] if "recall" in tool["name"]] == [folding.RECALL]


def test_removing_the_setup_first_leaves_the_settings_as_they_were(box, installed, wheels):
    before, program = box.settings.read_bytes(), installed / "bin/zenify"
    assert "use --scope local" in box.run(program, "install", "--scope", "project").stderr
    assert box.run(program, "install", "--auto").returncode == 0
    assert "/plugin uninstall zenify" in box.run(program, "uninstall").stdout
    assert (box.settings.read_bytes(), (box.home / ".claude/skills").exists()) == (before, False)


@realhost.shows_the_line_after_a_clear
def test_installed_both_ways_everything_is_said_and_counted_once(box, host, installed):
    assert "The plugin is on too" in box.zenify("install").stdout
    image = guarded_files.noise(box.workspace / "shot.png")
    with host.terminal() as terminal:
        run = terminal.send("Port the parser", [read(image), "ok"])
        assert run.seen.count("znf read-guard:") == terminal.screen().count("denied shot.png") == 1
        run = terminal.send(
            "More", [context_of(host, 200_000, script.once_recorded()), bash("true"), bash("true"), "ok"]
        )
        assert run.seen.count(script.QUESTION) == 1
        (counts,) = box.json("observe", "report")["sessions"]
        assert (counts["denied"], counts["tools"]["Bash"]["calls"]) == (1, 3)
        host.usage = {}
        terminal.send("/clear")
        terminal.wait(lambda: "carried over" in terminal.screen())
        assert terminal.screen().count("znf session:") == 1
        assert terminal.send("go on", ["ok"]).seen.count("» Port the parser") == 1
    run = host.run([script.delegate("Look"), "the report", "ok"])
    assert script.words(run.requests[1]).count("znf subagent:") == 1
    assert box.report(json.loads(run.process.stdout)["session_id"])["dispatches"] == 1
    shown = box.zenify("doctor", "wiring", env={"COLUMNS": "300"}).stdout
    assert "installed as a plugin, and wired in user settings" in shown
    assert "has the plugin's hooks too" in shown


def test_installed_both_ways_a_restart_brings_one_digest(box, host, installed):
    host.run(["ok"], prompt="A first session, which shows auto the host's version")
    box.zenify("install", "--auto")
    host.env["PATH"] += f":{installed / 'bin'}"
    assert past_the_budget(box, host).seen.count("» go") == 1
    assert [script.words(request).count("tried or ruled out") for request in host.summaries] in ([], [1])


def test_the_doctor_tune_and_gain_know_the_plugin(box, host, installed):
    def findings():
        return box.command("doctor", "wiring", env={"COLUMNS": "300"}).stdout

    assert ("installed as a plugin" in findings(), "/znf-setup" in findings()) == (True, False)
    Chat(box, version="2.1.213").prompt().reply(9)
    assert "/znf-setup" in findings(), "on an older host the plugin cannot draw the statusline"
    assert blockers.hooks_run(Setup(box.workspace))
    assert installation.find([]).time == pytest.approx(box.settings.stat().st_mtime, abs=60)
    (installed / "hooks/read_guard.py").unlink()
    assert "is the plugin, whose read-guard did not answer" in findings()
    client(box, host, "disable", ID)
    assert ("not wired" in findings(), blockers.hooks_run(Setup(box.workspace))) == (True, False)


def test_with_no_suitable_python_the_user_is_told_once(box, host, checkout, installed):
    (installed / "plugin/probe.py").write_text("raise SystemExit(1)")
    assert host.run([bash("true")]).process.stderr == "", "nobody is there to tell"
    for told in (1, 0):
        with host.terminal() as terminal:
            terminal.send("Hello", [bash("true"), "ok"])
            assert terminal.screen().count("needs Python 3.11") == told
            assert "error" not in terminal.screen()
