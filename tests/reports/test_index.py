import json
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from tests.support import faults
from tests.support.chat import Chat, bash, read
from tests.support.sandbox import ZENIFY
from zenify.cli import reporting
from zenify.core.config import Config
from zenify.history import index, loader, parallel, reader
from zenify.host import paths

STORED = Path(__file__).parents[1] / "stored"

# SQLite writes from C, out of sight of `faults`. A limit on file size, with its signal left fatal, kills it mid-write.
KILLED_AT_SIZE = """
import resource, signal, sys
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv.pop(1)),) * 2)
from zenify.entry import main
main()
"""


def index_file():
    return Path(index.location(paths.projects_folder()))


def total(box, **options):
    return box.json("cost", **options)["totals"]["cache_read"]


def load(warnings=None):
    """The tokens in the library, read in this process."""
    warn = pytest.fail if warnings is None else warnings.append
    found = loader.history(Config(), warn=warn).catalogue.transcripts
    return sum(
        request.cache_read for transcript in found for thread in transcript.unpack() for request in thread.requests
    )


@pytest.fixture
def archived(box):
    """100 tokens that only the index remembers, and 20 that it has not seen."""
    gone = Chat(box, "gone").reply(100)
    assert load() == 100
    gone.path.unlink()
    return Chat(box).reply(20)


def test_it_follows_a_file_that_grows_shrinks_or_is_replaced(box):
    chat = Chat(box).reply(100)
    first = chat.path.read_bytes()
    assert load() == 100
    whole = chat.reply(20).path.read_bytes()
    for content, tokens in ((whole[:-30], 100), (whole, 120), (first, 100)):
        chat.path.write_bytes(content)
        assert load() == tokens
    before = chat.path.stat()
    box.write("new", first.replace(b":100", b":700")).replace(chat.path)
    os.utime(chat.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load() == 700


def test_only_changed_files_are_read(box, archived, monkeypatch):
    load()
    fresh, opened, original = Chat(box, "s2").reply(3), [], reader.read
    monkeypatch.setattr(reader, "read", lambda path: opened.append(path) or original(path))
    assert (load(), opened) == (123, [str(fresh.path)])


def test_a_moved_or_linked_folder_counts_once(box, archived):
    load()
    folder = archived.path.parent
    moved = folder.rename(box.root / "moved")
    folder.with_name(os.fsdecode(b"new \xff name")).symlink_to(moved)
    (moved / "loop").symlink_to(folder.parent)
    os.mkfifo(moved / "pipe.jsonl")
    assert total(box) == 120


def test_it_is_private_and_holds_no_content(box):
    calls = bash("KEY=SECRET curl SECRET"), ("Grep", {"pattern": "SECRET"}, "SECRET"), read("/kept/path.py", 5)
    notes = {"type": "hook_additional_context", "content": ["znf session: SECRET"]}
    chat = Chat(box).add({"type": "attachment", "attachment": notes}).add({"type": "ai-title", "aiTitle": "Its title"})
    chat.prompt("SECRET").reply(100, *calls, ("Write", {"file_path": "/b", "content": "SECRET"}, "")).reply(200)
    load()
    stored = index_file().read_bytes()
    assert (b"SECRET" in stored, b"/kept/path.py" in stored, b"curl" in stored) == (False, True, True)
    assert b"Its title" in stored
    assert [stat.S_IMODE(path.stat().st_mode) for path in (index_file(), index_file().parent)] == [0o600, 0o700]


def test_many_runs_at_once(box):
    for number in range(30):
        Chat(box, f"s{number}").reply(1)
    with ThreadPoolExecutor(6) as pool:
        runs = list(pool.map(lambda _: box.zenify("cost", "--json"), range(6)))
    assert {(json.loads(run.stdout)["totals"]["requests"], run.stderr) for run in runs} == {(30, "")}
    shutil.rmtree(paths.projects_folder())
    assert load() == 30


def test_a_kill_while_it_is_created(box):
    Chat(box).reply(100)
    for _ in faults.killed_at_each_step(box, "cost"):
        assert load() == 100
        shutil.rmtree(box.state)


@pytest.mark.parametrize("size", [100, 5_000, 13_000, 30_000])
def test_a_kill_in_the_middle_of_a_write(box, archived, size):
    archived.reply(3, *[read(f"/file/{number:090}", 1) for number in range(400)])
    assert box.run(sys.executable, "-B", "-c", KILLED_AT_SIZE, size, "cost").returncode == -signal.SIGXFSZ
    assert load() == 123


def test_a_full_disk(box, archived):
    done = box.zenify("cost", "--json", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert (json.loads(done.stdout)["totals"]["cache_read"], "cannot be updated" in done.stderr) == (120, True)
    assert load() == 120


def test_a_state_folder_that_cannot_be_made(box):
    Chat(box).reply(20)
    assert total(box, env={"XDG_STATE_HOME": str(box.write("a file", ""))}) == 20


def test_a_read_only_index_is_still_read(archived, monkeypatch):
    connect, warnings = sqlite3.connect, []
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **options: connect(f"file:{path}?mode=ro", uri=True, **options)
    )
    assert load(warnings) == 120
    assert ["readonly" in warning for warning in warnings] == [True]


def test_an_index_that_stays_locked(archived, monkeypatch):
    monkeypatch.setattr(index, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(index_file())) as other:
        other.execute("BEGIN EXCLUSIVE")
        warnings = []
        assert (load(warnings), "deleted transcripts are not counted" in warnings[0]) == (20, True)
    assert load() == 120


def test_a_newer_index_is_left_alone(archived):
    with closing(sqlite3.connect(index_file())) as database:
        database.execute(f"PRAGMA user_version = {index.VERSION + 1}")
    before, warnings = index_file().read_bytes(), []
    assert (load(warnings), index_file().read_bytes()) == (20, before)
    assert "a newer zenify wrote it" in warnings[0]


def test_a_damaged_index_is_set_aside_and_its_sound_rows_kept(archived):
    load()
    damaged, warnings = index_file().read_bytes().replace(b"msg_s1", b"msg_XX"), []
    index_file().write_bytes(damaged)
    assert (load(warnings), load()) == (120, 120)
    assert Path(warnings[0].rpartition(" is now ")[2]).read_bytes() == damaged


def test_any_damage_leaves_the_transcripts_answer(archived):
    load()
    sound, chance = index_file().read_bytes(), random.Random(1)
    used = [place for place, byte in enumerate(sound) if byte]
    for _ in range(150):
        place = chance.choice(used)
        rest = sound[place + 4 :] if chance.random() < 0.9 else b""
        index_file().write_bytes(sound[:place] + chance.randbytes(4) + rest)
        assert load([]) in (20, 120)


@pytest.fixture
def long_archive(box):
    """300 sessions of one token that only the index remembers. Some rows take several pages."""
    for number in range(300):
        Chat(box, f"{number:036}").reply(1, *[read(f"/file/{n:090}", 1) for n in range(90 * (number % 50 == 0))])
    assert load() == 300
    shutil.rmtree(paths.projects_folder())
    return index_file().read_bytes()


def test_a_zeroed_page_costs_only_the_rows_below_it_and_every_run_says_so(box, long_archive):
    survivors = []
    for start in range(0, len(long_archive), 4096):
        shutil.rmtree(box.state)
        box.write(index_file(), long_archive[:start] + bytes(4096) + long_archive[start + 4096 :])
        survivors.append(load([]))
        warnings = []
        assert load(warnings) == survivors[-1]
        lost = 300 - survivors[-1]
        assert [f"lost {lost if start else 'any'} deleted" in line for line in warnings] == ([True] if lost else [])
        assert len(list(index_file().parent.glob("*.damaged-*"))) == 1
    assert survivors[:3] == [0, 0, 300], "the schema, the table's root, and the root of its list of paths"
    assert 280 <= min(survivors[3:]) < 300


def test_a_file_that_is_cut_short_keeps_its_earlier_rows(long_archive):
    index_file().write_bytes(long_archive[: -2 * 4096])
    warnings = []
    assert 250 < load(warnings) < 300
    assert "the figures are incomplete" in warnings[-1]


def test_damage_on_a_full_disk_loses_nothing_more(box, long_archive):
    damaged = long_archive.replace(b"msg_%036d" % 7, b"MSG_%036d" % 7)
    index_file().write_bytes(damaged)
    room = (len(damaged) // 2,) * 2
    done = box.zenify("cost", "--json", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert json.loads(done.stdout)["totals"]["cache_read"] == 299
    assert "cannot be rebuilt" in done.stderr
    assert "incomplete: damage to the index lost 1 deleted transcript\n" in done.stderr
    assert [path.read_bytes() for path in index_file().parent.iterdir()] == [damaged]
    assert load([]) == 299


def test_a_kill_while_it_is_rebuilt(box, archived):
    load()
    damaged = index_file().read_bytes().replace(b"msg_s1", b"msg_XX")
    index_file().write_bytes(damaged)
    for _ in faults.killed_at_each_step(box, "cost"):
        assert load([]) == 120
        index_file().write_bytes(damaged)


@pytest.mark.parametrize("damage", [lambda data: data[:9000], lambda data: b"x" * len(data)])
def test_the_notice_of_a_loss_ends_when_the_damaged_file_is_deleted(long_archive, damage):
    index_file().write_bytes(damage(long_archive))
    warnings = []
    assert (load([]), load(warnings)) == (0, 0)
    os.unlink(warnings[0].rpartition("notice, delete ")[2])
    assert load() == 0


def restore(version):
    index_file().parent.mkdir(parents=True)
    with closing(sqlite3.connect(index_file())) as database:
        database.executescript((STORED / version / "index.sql").read_text())


def test_the_first_releases_index_opens_and_answers(box):
    restore("v1")
    report = box.json("cost")
    assert (report["main"]["cache_read"], report["subagents"]["cache_read"]) == (531_005, 5_000)
    assert report["totals"]["usd"] == pytest.approx((536_005 * 0.2 + 2_000 * 5 + 5 * 20) / 1e6)
    assert [(file["name"], file["carried_tokens"]) for file in report["files"]] == [("/work/app/main.py", 3_000)]
    assert (report["commands"][0]["name"], report["context"]["compactions"]) == ("git diff", 1)
    assert {part["name"] for part in report["parts"]} == {"fixed", "results: Read", "results: Bash", "unexplained"}


def test_a_row_of_the_first_release_is_read_again_where_its_file_exists(box, monkeypatch):
    restore("v1")
    Chat(box, "new").reply(20).add({"type": "ai-title", "aiTitle": "Read again"})
    with monkeypatch.context() as earlier:
        earlier.setattr(loader, "READER_VERSION", 1)
        read_now = reader.read
        earlier.setattr(reader, "read", lambda path: msgspec.structs.replace(read_now(path), title=""))
        assert load() == 536_025
    assert {row["name"]: row["title"] for row in box.json("cost", "--by", "session")["rows"]} == {
        "s1": "",
        "new": "Read again",
    }


def test_the_second_index_opens_and_answers(box):
    restore("index-v2")
    box.write(index_file().with_name("old.damaged-1"), "")
    done = box.zenify("cost", "--by", "session", "--json")
    report = json.loads(done.stdout)
    (row,) = report["rows"]
    assert (row["title"], row["project"], row["branch"], row["unrecorded_agents"]) == ("Fix it", "/work/app", "fix", 1)
    assert row["usd"] == pytest.approx((152_103 * 0.2 + 10_000 * 0.2 * 0.1 + 100 * 20 * 1.1) / 1e6 + 0.02)
    assert {part["name"]: part["carried_tokens"] for part in report["parts"]}["zenify"] == 1_000
    assert (report["context"]["folds"], "lost 1 deleted transcript" in done.stderr) == (1, True)


def test_the_third_index_opens_and_answers(box):
    restore("index-v3")
    report, gain = box.json("cost"), box.json("gain", "--since", "all")
    assert (report["main"]["requests"], report["context"]["fold_requests"]) == (7, 3)
    assert [(restart["own_requests"], restart["undone"]) for restart in gain["restarts"]] == [(2, True)]
    assert gain["other_notes"]["count"] == 1


def test_the_fourth_index_opens_and_answers(box):
    restore("index-v4")
    report, folded = box.json("cost"), box.json("replay")["sweep"]
    assert (report["main"]["requests"], report["context"]["renewals"]) == (4, 1)
    assert next(row["restarts"] for row in folded if row["kind"] == "fold_by_cost") == 1, "at its commit"


@pytest.fixture
def on_two_cores(box, monkeypatch):
    monkeypatch.setattr(loader, "WORKER_BYTES", 1)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr(parallel, "START_METHOD", "fork")  # so that workers have the tests' replacements
    for number in range(5):
        Chat(box, f"s{number}").reply(10**number)


@pytest.mark.usefixtures("on_two_cores")
def test_workers_read_everything_without_semaphores(monkeypatch):
    monkeypatch.setitem(sys.modules, "multiprocessing.synchronize", None)
    here, original = os.getpid(), reader.read
    monkeypatch.setattr(reader, "read", lambda path: pytest.fail(path) if os.getpid() == here else original(path))
    assert load() == 11_111


@pytest.mark.usefixtures("on_two_cores")
def test_workers_that_die_or_cannot_start_cost_only_time(box, monkeypatch):
    here, original = os.getpid(), reader.read
    monkeypatch.setattr(reader, "read", lambda path: original(path) if os.getpid() == here else os._exit(1))
    assert load() == 11_111
    shutil.rmtree(box.state)
    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", lambda _: os.close(-1))
    assert load() == 11_111


SPAWNING = """
import os
from zenify.history import loader, parallel, reader
if __name__ == "__main__":
    parallel.START_METHOD, loader.WORKER_BYTES, os.sched_getaffinity = "spawn", 1, lambda _: {0, 1}
    reader.read = None  # so that only workers can read
    from zenify.entry import main
    main()
"""


@pytest.mark.usefixtures("on_two_cores")
@pytest.mark.parametrize("flags", [(), ("-E",)])
def test_spawned_workers_run_nothing_from_the_current_folder(box, flags):
    for module in ("signal", "multiprocessing", "pickle"):
        box.write(f"{module}.py", f"open({str(box.root / 'ran')!r}, 'w')")
    done = box.run(sys.executable, *flags, box.write(box.root / "bin/main.py", SPAWNING), "cost", "--json")
    assert not (box.root / "ran").exists()
    assert (json.loads(done.stdout)["totals"]["cache_read"], done.stderr) == (11_111, "")


def test_progress_is_shown_only_on_a_terminal(box):
    Chat(box).reply(1, read("/a", reporting.PROGRESS_BYTES))
    assert box.zenify("cost").stderr == ""
    shutil.rmtree(box.state)
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as attached:
        subprocess.run([ZENIFY, "cost", "--csv"], env=box.env, stdout=attached, stderr=attached, check=True)
        assert b"Reading 20.0MB of transcripts" in shown.read(4_096)
