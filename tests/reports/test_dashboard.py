import html
import json
import re
import resource

import pytest
from PIL import ImageStat

from tests.support import browser, faults
from tests.support.chat import Chat, bash, read

ODD = "<script>document.title='ran'</script><img src=x>\"'&amp;"
LONG = "/" + "a" * 300 + ".py"

# The page forbids scripts, so a frame around it takes the measurements. A frame can also be narrower than a window.
MEASURE = """<iframe src="zenify-dashboard.html" width="{width}" height="800" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  document.body.textContent = JSON.stringify({{
    title: page.title, overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    active: all('script, img, link, a, iframe, [src], [href]').length,
    cells: all('td').map(cell => cell.textContent), headings: all('h2, h3').map(heading => heading.textContent),
    drawn: Object.fromEntries(['.bar', '.context', '.compaction', '.budget', '.stack i'].map(
      name => [name, all(name).filter(shape => shape.getBoundingClientRect().height).length]))
  }})"></iframe>"""


@pytest.fixture
def page(box):
    chat = Chat(box, project=f"/work/{ODD.replace('/', '')}").prompt()
    chat.reply(20_000, read(ODD, 3_000), read(LONG, 900), (f"mcp__{ODD}__x", {}, "x" * 900), bash(chars=900))
    chat.reply(22_000).reply(160_000, bash()).wait(days=2).prompt().compact().reply(30_000, read("/b", 900)).reply(
        30_400
    )
    assert box.zenify("dashboard").stdout == f"Wrote {box.workspace}/zenify-dashboard.html\n"
    return box.workspace / "zenify-dashboard.html"


@pytest.mark.parametrize("width", [340, 1_200])
def test_in_a_browser(box, page, width):
    frame = box.write("frame.html", MEASURE.format(width=width))
    dumped = browser.chromium(box, frame, "--allow-file-access-from-files", "--dump-dom")
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dumped)[1]))
    assert (seen["title"], seen["active"], seen["overflow"]) == ("zenify: where the context went", 0, 0)
    assert {ODD, LONG, "question 150k", "question off"} <= set(seen["cells"])
    assert any(heading.startswith(ODD.replace("/", "")) for heading in seen["headings"])
    assert seen["drawn"] == {".bar": 2, ".context": 1, ".compaction": 1, ".budget": 1, ".stack i": 3}


def test_light_and_dark(box, page):
    light, dark = (browser.screenshot(box, page, 600, 600, dark).convert("L") for dark in (False, True))
    assert ImageStat.Stat(dark).median[0] < 50 < 200 < ImageStat.Stat(light).median[0]
    assert light.getextrema()[0] < 50 < 200 < dark.getextrema()[1], "the text stands out from either"


def test_it_loads_nothing(page):
    assert not re.search(r"https?:|url\(|@import", page.read_text())


def test_to_standard_output(box, page):
    assert (
        box.zenify("dashboard", "-o", "-").stdout
        == box.zenify("dashboard", "-o", "/dev/stdout").stdout
        == page.read_text()
    )


def test_open(box, page):
    program = box.write("browser", '#!/bin/sh\necho "opened $1"\n')
    program.chmod(0o755)
    printed = box.zenify("dashboard", "-o", "a b.html", "--open", env={"BROWSER": str(program)}).stdout
    assert f"opened {(box.workspace / 'a b.html').as_uri()}" in printed


def test_a_failed_write_keeps_the_old_page(box, page):
    old = page.read_bytes()
    assert "No such file or directory" in box.zenify("dashboard", "-o", "missing/page.html", code=1).stderr
    box.zenify("dashboard", code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert list(box.workspace.iterdir()) == [page]
    for _ in faults.killed_at_each_step(box, "dashboard"):
        assert page.read_bytes() == old


def test_with_no_transcripts_it_says_where_it_looked(box):
    assert f"no transcripts in {box.home}/.claude/projects" in box.zenify("dashboard", code=1).stderr


def test_only_an_unpriced_subagent(box):
    Chat(box, isSidechain=True).reply(0, output=5, model="new-model")
    assert (
        "most in a day: 5 tokens" in box.zenify("dashboard", "-o", "-", env={"ZENIFY_METER_CONTEXT_TOKENS": "0"}).stdout
    )


def test_a_transcript_is_never_overwritten(box):
    path = Chat(box).reply(1_000).path
    before = path.read_bytes()
    assert "looks like a transcript" in box.zenify("dashboard", "-o", path, code=1).stderr
    assert path.read_bytes() == before
