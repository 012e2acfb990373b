import base64
import html
import io
import re
import resource
from datetime import timedelta

import pytest
from PIL import ImageStat
from pypdf import PdfReader

from tests.reports.test_gain import fold, full, steps
from tests.support import awkward, browser, faults, waiting
from tests.support.chat import START, Chat, bash, read
from tests.support.sandbox import Sandbox

ODD = "<script>document.title='ran'</script><img src=x>\"'&amp;"
LONG = "/" + "a" * 300 + ".py"

# Each line of visible text that leaves the window, or that another is printed over.
ILLEGIBLE = """{
  all('details').forEach(details => details.open = true);
  const lines = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; node = walker.nextNode();) {
    const range = document.createRange();
    range.selectNode(node);
    if (node.parentElement.checkVisibility({visibilityProperty: true}))
      for (const box of range.getClientRects()) lines.push({node, box});
  }
  const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3;
  return lines.filter(line => line.box.left < 0 || line.box.right > WIDTH
    || lines.some(other => other.node != line.node && meet(line.box, other.box))).map(line => line.node.data);
}"""
# Each word, date or flag of up to 20 characters that is split between two lines.
BROKEN = r"""{
  const broken = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; node = walker.nextNode();)
    for (const word of node.data.matchAll(/\S+/g)) {
      const range = document.createRange();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (word[0].length <= 20 && range.getClientRects().length > 1) broken.push(word[0]);
    }
  return broken;
}"""
READING = """all('.reading').filter(reading => reading.checkVisibility({visibilityProperty: true}))
  .map(reading => reading.textContent)"""


def made(box, *arguments, **options):
    return box.zenify("dashboard", "-o", "-", *arguments, **options).stdout


def words(markup, name="body"):
    """The text of each element of that name."""
    markup = re.sub(r'<wbr>|<span class="(?:word|long)">(.*?)</span>', r"\1", markup)
    found = re.findall(rf"<{name}\b[^>]*>(.*?)</{name}>", markup, re.DOTALL)
    return [html.unescape(re.sub(r"(<[^>]*>)+", " ", inner)).strip() for inner in found]


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with browser.started(Sandbox(tmp_path_factory.mktemp("browser"))) as process:
        yield process


@pytest.fixture
def tab(chromium):
    return browser.Tab(chromium)


@pytest.fixture
def page(box):
    box.zenify("install")
    chat = Chat(box, project=f"/work/{ODD.replace('/', '')}").prompt()
    chat.add({"type": "ai-title", "aiTitle": ODD, "gitBranch": ODD})
    chat.reply(20_000, read(ODD, 3_000), read(LONG, 900), (f"mcp__{ODD}__x", {}, "x" * 900), bash(chars=900))
    chat.reply(22_000).reply(160_000, bash()).wait(days=2).prompt().compact().reply(30_000, read("/b", 900)).reply(
        30_400
    )
    assert box.zenify("dashboard").stdout == f"Wrote {box.workspace}/zenify-dashboard.html\n"
    return box.workspace / "zenify-dashboard.html"


def test_other_peoples_text_stays_text(tab, page):
    tab.open(page, 1_280)
    assert tab.ask("document.title") == "zenify: where the context went"
    assert tab.ask("all('script, img, link, iframe, [src], [href]:not([href^=\"#\"])').length") == 0
    assert {ODD, LONG} <= set(tab.ask("all('td').map(cell => cell.textContent)"))
    assert tab.ask("all('h3').map(heading => heading.textContent)") == [ODD]
    drawn = "name => all(name).filter(shape => shape.getBoundingClientRect().height).length"
    assert tab.ask(f"['.bar', '.context', '.compaction', '.budget'].map({drawn})") == [2, 1, 1, 1]
    assert tab.ask("all('nav a').every(link => document.querySelector(link.hash))")


def many_sessions(box):
    for number in range(9):
        chat = Chat(box, f"{number}" * 8, "/work/billing-service", gitBranch="feature/retry-failed-invoices-later")
        chat.prompt(f"Make the end-to-end tests of src/billing pass {number} " + "and then some more words " * 4)
        chat.reply(90_000 - number, ("Agent", {}, "done")).wait(days=2).reply(9_000)


def a_gain_and_losses(box):
    steps(fold(full(box, name="gain").add({"type": "ai-title", "aiTitle": "Long"})), 100)
    steps(fold(full(box, name="short").add({"type": "ai-title", "aiTitle": "Short"}).wait(hours=1).reply(120_000)), 1)
    grown = fold(full(box, name="grown").add({"type": "ai-title", "aiTitle": "Pasted"}))
    grown.prompt("log " * 70_000).reply(20_000, write=130_000)


@pytest.mark.parametrize(
    "history",
    [
        many_sessions,
        a_gain_and_losses,
        awkward.mostly_subagents,
        awkward.mostly_unpriced,
        awkward.one_short_day,
        awkward.three_years,
        None,
    ],
)
def test_nothing_overprints_or_leaves_the_window(box, tab, request, history):
    history(box) if history else request.getfixturevalue("page")
    page = box.write("page.html", made(box))
    for width in (320, 360, 720, 844, 1_280):
        tab.open(box.write(f"{width}.html", page.read_text()), width)
        assert tab.ask(ILLEGIBLE.replace("WIDTH", str(width))) == [], width
        assert tab.ask(BROKEN) == [], width
        assert tab.ask("document.documentElement.scrollWidth") <= width
        assert tab.ask("Math.max(...all('.bar').map(bar => bar.offsetWidth))") < 60, "no slab"
    assert tab.ask("all('tbody:empty, section > h2:last-child').length") == 0
    tab.ask("all('.level').forEach(level => level.style.bottom = 0)")
    assert tab.ask(ILLEGIBLE.replace("WIDTH", "1280")), "the check can fail"
    tab.ask("document.body.style.width = '20px'")
    assert tab.ask(BROKEN), "and so can this one"


def test_each_days_amount_by_touch_and_by_keyboard(box, tab):
    awkward.two_projects(box)
    first, second = (f"{row['name']}: ${row['usd']:.2f}" for row in box.json("cost")["rows"])
    tab.open(box.write("phone.html", made(box)), 360)
    assert tab.ask(READING) == [first], "the dearest, before any touch"
    tab.touch(".columns > :last-child")
    waiting.until(lambda: tab.ask(READING) == [second], describe=lambda: tab.ask(READING))

    tab.open(box.write("desk.html", made(box)), 1_280)
    for _ in range(tab.ask("all('a, input').length") + 1):
        tab.press("Tab")
    assert "2026-03-05" not in tab.ask("all('details')[0].innerText")
    tab.press("Enter")
    assert re.search(rf"2026-03-05.*{re.escape(second.split()[1])}", tab.ask("all('details')[0].innerText"))


def test_what_is_to_be_pasted_is_reached_by_keyboard_and_by_touch(box, tab):
    awkward.mostly_unpriced(box)
    page = made(box)
    entry, command = words(page, "pre")
    focused = "[document.activeElement.value, getComputedStyle(document.activeElement).opacity]"
    tab.open(box.write("page.html", page), 1_280)
    tab.press("Tab")
    assert tab.ask(focused) == [entry, "1"]
    tab.press("Tab")
    assert tab.ask(focused) == [command, "0"], "the block shows instead, since it can wrap"
    assert tab.ask("new Set(all('pre').map(block => getComputedStyle(block).backgroundColor)).size") == 2
    assert tab.ask("getSelection().toString()") == command
    tab.open(box.write("phone.html", page), 320)
    tab.touch(".advice pre")
    waiting.until(lambda: tab.ask("getSelection().toString()") == command)


def test_the_other_sessions_are_found_by_title_and_say_what_their_dollars_lack(box, tab):
    many_sessions(box)
    page = made(box)
    assert "session project days id cost" in words(page, "tr")
    assert next(row for row in words(page, "tr") if "88888888" in row).endswith("$0.02 + unrecorded")
    tab.open(box.write("page.html", page), 720)
    tab.ask("all('details').forEach(details => details.open = true)")
    assert tab.ask("find('the end-to-end tests of src/billing pass 8')")


def test_restarts_that_lost_are_in_view_with_their_reasons(box):
    a_gain_and_losses(box)
    in_view, _, folded = made(box).partition('id="saved"')[2].partition("<details")
    assert words(in_view, "h3") == ["1 of 3 restarts cost more than was saved"]
    short, (grown,) = words(in_view, "tr")[-1], [row for row in words(folded, "tr") if row.startswith("Pasted")]
    assert re.fullmatch(r"Pasted The context grew, since .* 12\dk of prompts\. .* 120k → 150k <?\$0\.\d\d", grown)
    assert re.fullmatch(r"Short 1 request followed, too few to repay it\. .* 120k → 30k lost \$0\.\d\d", short)
    assert sorted(row.split()[0] for row in words(folded, "tr")[1:4]) == ["Long", "Pasted", "Short"]


def test_with_no_budget_none_is_said_to_be_passed(box):
    awkward.session(box, "aaaa1111", requests=30)
    assert "budget" not in words(made(box), "article")[0]


def test_in_print_it_is_light_and_all_is_unfolded(box, tab):
    awkward.two_projects(box)
    tab.open(box.write("page.html", made(box)), 1_280)
    tab.call("Emulation.setEmulatedMedia", media="print", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    assert tab.ask("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    printed = PdfReader(io.BytesIO(base64.b64decode(tab.call("Page.printToPDF")["data"])))
    text = " ".join(" ".join(sheet.extract_text() for sheet in printed.pages).split())
    assert "Every question is answered yes" in text
    assert re.search(r"2026-03-05 \d+k", text)


def test_the_dearest_day_project_and_model_are_named_with_their_amounts(box):
    awkward.two_projects(box)
    (shown,) = words(made(box))
    for by, name in (("day", "2026-03-02"), ("project", "app"), ("model", "claude-opus-5-6")):
        usd = max(row["usd"] for row in box.json("cost", "--by", by)["rows"])
        assert f"Dearest {by} ${usd:.2f} {name}" in shown


def test_a_card_tells_a_sessions_whole_life(box):
    box.zenify("install")
    chat = awkward.session(box, "aaaa1111", "Port the parser", 30, gitBranch="parser")
    chat.compact().reply(20_000, bash(chars=900)).reply(20_500)
    (card,) = words(made(box), "article")
    assert card.startswith(f"Port the parser ${box.json('cost')['totals']['usd']:.2f} app (parser) 2026-03-02 aaaa1111")
    assert "passed the budget at request 23, on Mar 2 at 12:47, and was over it for 8 of 32 requests" in card
    assert re.search(r"whole life .* Largest: Read results 7\d%", card), "although the compaction dropped them all"
    assert "context, in tokens 0 50k 100k 150k 200k 1 10 20 30 request" in card


def test_a_card_of_a_period_claims_nothing_of_the_rest(box):
    box.zenify("install")
    Chat(box).prompt().reply(20_000).wait(days=2).reply(300_000)
    assert "In this period, it stayed under the budget." in words(made(box, "--until", "2026-03-02"), "article")[0]
    assert "period" not in words(made(box), "article")[0]


def test_a_folds_own_requests_are_no_subagent(box):
    box.zenify("install")
    steps(fold(full(box).fold_request("notes", 900_000, output=700)), 3)
    (card,) = words(made(box), "article")
    assert "subagent" not in card
    assert "It stayed under the budget" in card


def test_a_share_says_what_it_is_of(box):
    Chat(box, "a", "/work/reads").reply(1_000_000 - 10_000)
    Chat(box, "b", "/work/writes").reply(0, output=10_000)
    rows = words(made(box), "tr")
    place = rows.index("project tokens cost share of cost")
    assert rows[place + 1 : place + 3] == ["writes 10k $0.20 50.3%", "reads 990k $0.20 49.7%"]


def test_a_name_has_one_figure(box):
    listing = {"type": "attachment", "attachment": {"type": "skill_listing"}, "rendered": [{"content": "x" * 11_000}]}
    Chat(box).add(listing).prompt().reply(20_000, ("Skill", {}, "x" * 9_000), bash(chars=9_000)).reply(28_500)
    page = made(box)
    (shown,) = words(page)
    assert len(set(re.findall(r"(?i)tool results (?:are )?([\d.]+%)", shown))) == 1
    assert len(set(re.findall(r"fixed (?:parts )?([\d.]+[%k])", shown))) == 1
    assert [row.split()[1] for row in words(page, "tr") if row.startswith("fixed")] == ["(not", "skill", "the"]


def test_a_session_that_is_dear_through_its_subagents_comes_first(box):
    box.zenify("install")
    awkward.mostly_subagents(box)
    card = words(made(box), "article")[0]
    assert card.startswith(f"Audit every module ${box.json('cost', '--session', 'boss')['totals']['usd']:.2f}")
    assert "3 subagents took" in card
    assert "The heaviest subagent passed the budget at request 34" in card


def test_each_part_has_its_carry_cost(box):
    awkward.two_projects(box)
    rows = words(made(box), "tr")
    for part in box.json("cost")["parts"]:
        assert any(row.startswith(part["name"]) and row.endswith(f"${part['usd']:.2f}") for row in rows), part


def test_the_recommendation_is_one_command_near_the_top_that_works(box):
    awkward.two_projects(box)
    before = made(box)
    (command,) = words(before, "pre")
    assert before.index("<pre") < before.index("<section")
    assert ("not installed" in before, "Keep" in before) == (True, False)
    assert box.run("sh", "-c", command).returncode == 0
    after = made(box)
    assert (words(after, "pre"), "Keep " in after) == ([], True)
    box.zenify("auto", "on", "--budget", "180000")
    assert "budget 180k" in words(made(box), "article")[0]
    box.write(".claude/settings.json", '{"disableAllHooks": true, "autoCompactEnabled": false}')
    assert "Keep" not in made(box)


def test_the_recommendation_has_tunes_dollars_and_catch_at_todays_prices(box):
    awkward.session(box, "old", requests=90, model="claude-opus-4-8")
    awkward.session(box, "new", requests=2, day=9, model="claude-fable-5-2")
    box.write(box.config, "[meter]\nenabled = false")
    page, tuned = made(box), box.json("tune")
    (advice,), change = words(page, "aside"), tuned["changes"][0]
    before, after = change["usd"]["before"], change["usd"]["after"]
    assert advice.startswith("Recommendation Let long sessions restart at about ")
    assert re.search(rf"have saved +\${before - after:.2f} .* alone they come to \${before:.2f}\.", advice)
    assert f"The catch: {change['inconvenience']}." in advice
    assert "zenify's auto folds: it replaces the conversation" in advice
    assert words(page)[0].count("The prices are those of claude-fable-5-2, which you run now.") == 2
    sweep = box.json("replay", "--as", "claude-fable-5-2")["sweep"]
    (usd,) = (option["usd"] for option in sweep if option["kind"] == "fold_by_cost")
    assert any(row.startswith(f"by cost {1 - usd['after'] / usd['before']:.1%} less") for row in words(page, "tr"))
    assert words(page, "mark") == ["advised"]


@pytest.mark.parametrize("narrowed", [("--since", "2026-03-05"), ("--project", "billing")])
def test_a_narrowed_page_advises_from_the_whole_history(box, narrowed):
    awkward.two_projects(box)
    page = made(box, *narrowed)
    assert "12 requests in 1 session" in words(page, "header")[0]
    assert words(page, "aside") == words(made(box), "aside")
    assert "over 2 sessions" in words(page, "aside")[0]


def test_an_old_client_is_told_once_that_a_newer_one_would_fold_and_why_that_cell_is_passed_over(box):
    awkward.session(box, "aaaa1111", requests=200, step=2_000, version="2.1.217")
    page = made(box)
    (advice,) = words(page, "aside")
    assert advice.count("2.1.217") == 1
    assert "Claude Code 2.1.339 or later would fold" in advice
    assert re.search(r"The fold [^.]* shows [\d.]+% less\. Claude Code 2\.1\.339 or later", words(page, "section")[-2])


def test_with_no_price_it_advises_what_is_best_at_the_default_models(box):
    awkward.session(box, "aaaa1111", requests=200, step=2_000, model="new-model")
    unpriced = made(box)
    assert "You run new-model, which has no price" in words(unpriced, "aside")[1]
    box.write(box.config, words(unpriced, "pre")[0])
    assert words(made(box), "pre") == words(unpriced, "pre")[1:]


def test_a_filtered_page_says_what_it_covers_and_its_figures_agree(box):
    awkward.across_midnight(box)
    awkward.session(box, "later", day=5)
    filters = "--project", "app", "--since", "2026-03-03", "--until", "2026-03-04"
    page = made(box, *filters)
    assert "Only requests in project app, from 2026-03-03, up to 2026-03-04." in words(page, "header")[0]
    total = f"${box.json('cost', *filters)['totals']['usd']:.2f}"
    assert f"Total {total}" in words(page)[0]
    assert [card.split()[3] for card in words(page, "article")] == [total]
    assert "fixed: the first request median 20k" in words(page, "tr")
    assert not [cell for cell in words(page, "td") if re.search(r"% less .*\b0 (clear|fold|compaction)", cell)]
    assert "Only requests" not in made(box)


@pytest.mark.parametrize("model", ["acme/big.model-7", 'say "hi" \\ 模型', "us.anthropic.claude-opus-9-1-v1:0"])
def test_with_no_price_it_goes_by_tokens_and_gives_an_entry_that_works(box, model):
    awkward.mostly_unpriced(box, model)
    page = made(box)
    notice, advice = words(page, "aside")
    assert "99.7% of the tokens. The charts go by tokens" in notice
    assert "% of the carried tokens" in advice
    assert "Heaviest day 11.8M tokens 2026-03-02" in words(page)[0]
    assert "requests input, cache and output" in words(page)[0]
    assert "project tokens share of tokens" in words(page, "tr")
    assert "$" not in words(page)[0]
    assert re.search(r'height:7\d\.\d+%" class="bar"', page)

    box.write(box.config, words(page, "pre")[0])
    assert box.json("cost")["unpriced_models"] == []
    assert "Dearest day $" in words(made(box))[0]


def test_a_little_unpriced_use_is_told_and_the_dollars_stay(box):
    awkward.session(box, "aaaa1111")
    awkward.session(box, "bbbb2222", requests=2, day=1, model="new-model")
    (shown,) = words(made(box))
    assert ("The dollars leave that out" in shown, "Dearest model $" in shown) == (True, True)


@pytest.mark.parametrize(
    ("days", "noun", "columns"),
    [(0, "hour", 24), (69, "day", 70), (70, "week", 11), (600, "month", 20), (9_000, "month", 2)],
)
def test_the_periods_suit_the_span(box, days, noun, columns):
    Chat(box).reply(900_000)
    Chat(box, "s2", start=START + timedelta(days=days, hours=2)).reply(90_000)
    page = made(box)
    assert f"US dollars per {noun} $0 $0.05 $0.10 $0.15 $0.20" in words(page)[0]
    assert page[page.index('class="columns"') : page.index('class="marks"')].count("<div") == columns + 1


def test_it_shows_what_real_folds_have_saved(box):
    chat = full(box)
    assert "What zenify has saved" not in made(box)
    steps(fold(chat), 10)
    assert "Net, zenify saved 900k carried tokens" in words(made(box))[0]
    assert "In this period: 1 fold" in made(box, "--since", "2026-03-02T12:00:04")


def test_light_and_dark(tab, page):
    def shown_in(scheme):
        tab.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        return tab.picture().convert("L")

    tab.open(page, 600)
    light, dark = shown_in("light"), shown_in("dark")
    assert ImageStat.Stat(dark).median[0] < 50 < 200 < ImageStat.Stat(light).median[0]
    assert light.getextrema()[0] < 50 < 200 < dark.getextrema()[1], "the text stands out from either"


def test_it_loads_nothing(page):
    assert not re.search(r"https?:|url\(|@import", page.read_text())


def test_to_standard_output(box, page):
    assert (
        box.zenify("dashboard", "-o", "-").stdout
        == box.zenify("dashboard", "-o", "/dev/stdout", spawn=True).stdout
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
    assert "Heaviest day 5 tokens" in words(made(box, env={"ZENIFY_METER_CONTEXT_TOKENS": "0"}))[0]


def test_a_transcript_is_never_overwritten(box):
    path = Chat(box).reply(1_000).path
    before = path.read_bytes()
    assert "looks like a transcript" in box.zenify("dashboard", "-o", path, code=1).stderr
    assert path.read_bytes() == before
