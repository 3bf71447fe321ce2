"""The Teach screen in Chromium: the whole journey, and what can go wrong on the way."""

import csv
import re

import pytest
from playwright.sync_api import expect

from interval.store import sessions
from interval.store.sessions import QueryRow


@pytest.fixture
def teaching(page, site, left):
    """A page that shows the first of five questions about texts."""
    session = site.start(budget=5, rules=False)
    page.goto(site.link)
    left(page, 5)
    return lambda: site("GET", session)["spent"]


def press_answer(page, tickets):
    if page.locator(".asked").count():
        label = tickets.gold[page.locator(".asked").text_content()]
        page.keyboard.press(str(list(tickets.classes).index(label) + 1))
    else:
        page.keyboard.press("y")


def test_from_an_upload_to_a_download(page, serving, tickets, left, tmp_path):
    with (file := tmp_path / "tickets.csv").open("w", newline="") as written:
        csv.writer(written).writerows([("number", "message"), *enumerate(tickets.texts)])
    with serving("serve", tmp_path / "new") as api:
        page.goto(api.link)
        assert "token" not in page.url
        page.set_input_files("#file", file)
        expect(page.get_by_role("checkbox", name="message")).to_be_checked()
        page.get_by_role("button", name="Add a class").click()
        for at, (name, description) in enumerate(tickets.classes.items()):
            page.get_by_label("Class name").nth(at).fill(name)
            page.get_by_label("Description").nth(at).fill(description)
        page.get_by_label("Budget", exact=True).fill("20")
        page.get_by_role("button", name="Start teaching").click()
        expect(page.get_by_role("progressbar", name="Texts read")).to_be_visible()

        for remaining in range(20, 0, -1):
            left(page, remaining)
            press_answer(page, tickets)
        left(page, 0)
        expect(page.get_by_role("heading", name="budget spent")).to_be_visible()
        page.keyboard.press("u")
        left(page, 1)
        assert api("GET", "answers")["total"] == 19
        press_answer(page, tickets)
        left(page, 0)

        page.get_by_role("link", name="Rules").click()
        page.get_by_role("button", name="New rule").click()
        page.get_by_label("Words to look for").fill("the courier left")
        page.get_by_role("dialog").locator("select").last.select_option("shipping")
        page.get_by_role("button", name="Save the rule").click()
        rule = page.get_by_role("listitem").filter(has_text="mention the courier left")
        rule.get_by_role("button", name="Edit").click()
        page.get_by_label("Words to look for").fill("my parcel")
        expect(page.get_by_role("dialog").locator("mark").first).to_have_text("my parcel")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Texts that mention my parcel are shipping")).to_be_visible()

        page.get_by_role("link", name="Model", exact=True).click()
        expect(page.get_by_text("Not measured yet")).to_be_visible()
        page.get_by_role("link", name="Audit the model").click()
        page.get_by_label("Budget", exact=True).fill("6")
        page.keyboard.press("Enter")
        for remaining in range(6, 0, -1):
            left(page, remaining)
            press_answer(page, tickets)
        expect(page.get_by_text(re.compile("Right on [456] of 6"))).to_be_visible()

        page.get_by_role("link", name="Download").click()
        page.get_by_label("A text to classify").fill("refund my payment")
        page.get_by_role("button", name="Classify").click()
        expect(page.locator("#tried .sentence")).to_contain_text("billing")
        with page.expect_download() as download:
            page.get_by_role("button", name="CSV").click()
    assert download.value.suggested_filename == "labelled.csv"
    with download.value.path().open(encoding="utf-8-sig", newline="") as saved:
        rows = list(csv.DictReader(saved))
    assert [row["message"] for row in rows] == tickets.texts
    assert {row["source"] for row in rows} == {"expert", "audit", "model"}
    assert sum(row["label"] == tickets.gold[row["message"]] for row in rows) >= 55


def test_an_offered_rule_is_edited_by_keyboard(page, site, tickets, left):
    site.start(budget=10, min_rules=8)
    page.goto(site.link)
    for remaining in range(10, 0, -1):
        left(page, remaining)
        if not page.locator(".asked").count():
            break
        press_answer(page, tickets)
    page.keyboard.press("e")
    page.get_by_role("button", name="Edit as text").press("Enter")
    page.get_by_label("Texts for which").fill('ngram("courier") or ngram(')
    expect(page.get_by_text("Cannot read the rule")).to_be_visible()
    page.get_by_label("Texts for which").fill('ngram("courier") or ngram("track") -> shipping')
    expect(page.get_by_text("Matches 10 texts")).to_be_visible()
    page.get_by_role("button", name="Use the form").press("Enter")
    expect(page.get_by_label("Words to look for").last).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("a")
    left(page, remaining - 1)
    (saved,) = site("GET", "rules")["items"]
    assert saved["rule"] == 'ngram("courier") or ngram("track") -> shipping'
    assert saved["verdict"] == "always"


def test_selected_words_become_a_rule(page, site, left):
    site.start(budget=5)
    page.goto(site.link)
    left(page, 5)
    word = re.match(r"\w+", page.locator(".asked").text_content())[0]
    # The first letter alone, which is widened to its word.
    script = "text => getSelection().setBaseAndExtent(text.firstChild, 0, text.firstChild, 1)"
    page.locator(".asked").evaluate(script)
    expect(page.get_by_role("button", name=f"Make a rule from “{word}”")).to_be_visible()
    page.keyboard.press("r")
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("Choose the class")).to_be_visible()
    page.get_by_role("dialog").locator("select").last.select_option("outage")
    page.get_by_role("button", name="Save the rule").click()
    left(page, 4)
    assert site("GET", "rules")["items"][0]["rule"] == f'ngram("{word}") -> outage'


def test_type_ahead_beyond_nine_classes(page, site, left):
    for name in ["card_lost", "card_stolen", "Überweisung", *(f"spare {n}" for n in range(5))]:
        site("POST", "classes", name=name)
    site.start(budget=5, rules=False)
    page.goto(site.link)
    for remaining, typed in [(5, "sto card"), (4, "uberw")]:
        left(page, remaining)
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
    left(page, 3)
    page.keyboard.press("ArrowLeft")
    left(page, 4)
    assert [answer["label"] for answer in site("GET", "answers")["items"]] == ["card_stolen"]


def test_a_double_click_answers_one_question(page, teaching, left):
    box = page.locator(".choice").first.bounding_box()
    page.mouse.click(box["x"] + 20, box["y"] + 20)
    left(page, 4)
    # The slow second click of a pair, after the next question has come.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    left(page, 4)
    assert teaching() == 1


def test_reload_and_back_show_the_same_question(page, teaching, left):
    page.keyboard.press("1")
    left(page, 4)
    text = page.locator(".asked").text_content()
    page.reload()
    expect(page.locator(".asked")).to_have_text(text)
    page.get_by_role("link", name="Answers").click()
    page.go_back()
    expect(page.locator(".asked")).to_have_text(text)
    assert teaching() == 1


def test_a_second_tab_is_told_that_its_answer_was_not_saved(page, teaching, left):
    other = page.context.new_page()
    other.goto(page.url)
    left(other, 5)
    page.keyboard.press("1")
    left(page, 4)
    other.keyboard.press("2")
    expect(other.get_by_text("That answer was not saved")).to_be_visible()
    left(other, 4)
    assert teaching() == 1


@pytest.mark.parametrize("arrives", [False, True], ids=["request lost", "reply lost"])
@pytest.mark.parametrize("reload", [False, True], ids=["retry", "reload"])
def test_a_dropped_connection_loses_nothing_and_charges_once(
    page, network, site, teaching, left, arrives, reload
):
    def drop(request):
        if request.url.endswith("/answers") and arrives:
            site("POST", "sessions/1/answers", **request.post_data_json)
        return request.url.endswith("/answers")

    network.drop = drop
    page.keyboard.press("2")
    expect(page.get_by_text("Your answer is not saved yet")).to_be_visible()
    assert teaching() == arrives
    network.drop = lambda request: False
    if reload:
        page.on("dialog", lambda warning: warning.accept())
        page.reload()
    else:
        page.evaluate("document.querySelector('#unsaved button')?.click()")
    left(page, 4)
    expect(page.get_by_text("not saved")).to_have_count(0)
    assert [answer["label"] for answer in site("GET", "answers")["items"]] == ["outage"]


def test_a_group_question_takes_a_written_rule(page, site, left):
    site.start(budget=2, recipe="saisho")
    page.goto(site.link)
    left(page, 2)
    expect(page.locator(".checked li")).to_have_count(5)
    page.locator(".chip").first.click()
    expect(page.get_by_text(re.compile("Your rule matches [2-5] of these 5"))).to_be_visible()
    page.get_by_role("button", name="Save the rule").click()
    left(page, 1)
    assert site("GET", "rules")["items"][0]["verdict"] == "written"


def test_an_open_tab_follows_the_classes(page, site, teaching, left):
    site("PATCH", "classes/0", name="money")
    site("POST", "classes", name="billing")
    page.get_by_role("button", name="billing").click()
    left(page, 4)
    expect(page.locator(".choice")).to_have_count(4)
    site("POST", "classes/1/merge", into="shipping")
    page.get_by_role("button", name="outage").click()
    left(page, 3)
    expect(page.locator(".choice")).to_have_count(3)
    assert [answer["label"] for answer in site("GET", "answers")["items"]] == ["shipping", "money"]


@pytest.fixture
def asking_why(page, app, site, tickets, left):
    """A page that asks why "Urgent: the courier left the parcel in the rain" is about an outage."""
    session = site.start(budget=5)
    project = app.extensions["interval"].project
    doc = project.current.snapshot().corpus.doc(47)
    others = ['ngram("urgent")', 'prompt(topic, "rain")']
    row = QueryRow(1, "rule", [doc], 'ngram("courier")', 1, others)
    sessions.show(project.store, 1, sessions.add_query(project.store, row).id)
    page.goto(site.link)
    left(page, 5)
    expect(page.get_by_role("heading", name="What makes this text outage?")).to_be_visible()
    return lambda: (site("GET", session)["spent"], site("GET", "rules")["items"])


def test_a_phrase_is_picked_by_key_and_binds(page, asking_why, left):
    expect(page.locator(".reasoned mark")).to_have_text(["Urgent", "courier", "rain"])
    page.keyboard.press("3")
    expect(page.get_by_role("button", name="Nearly always")).to_be_visible()
    page.keyboard.press("2")
    expect(page.get_by_text("It matches 12 texts")).to_be_visible()
    expect(page.locator(".reasoned mark:not(.other)")).to_have_text("Urgent")
    page.keyboard.press("a")
    left(page, 4)
    spent, (rule,) = asking_why()
    assert (spent, rule["rule"], rule["binds"]) == (1, 'ngram("urgent") -> outage', True)


def test_her_own_words_can_be_the_reason(page, asking_why, left):
    script = (
        "text => getSelection().setBaseAndExtent(text.childNodes[3], 10, text.childNodes[3], 12)"
    )
    page.locator(".reasoned").evaluate(script)
    page.get_by_role("button", name="Make a rule from “parcel”").click()
    expect(page.get_by_text("Texts that mention parcel are outage")).to_be_visible()
    page.keyboard.press("y")
    left(page, 4)
    assert [rule["rule"] for rule in asking_why()[1]] == ['ngram("parcel") -> outage']


def test_none_of_the_phrases_rejects_no_rule(page, asking_why, left):
    page.keyboard.press("0")
    left(page, 4)
    assert asking_why() == (1, [])
    page.keyboard.press("u")
    left(page, 5)
    page.get_by_label("Change the class").select_option("billing")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="less often").click()
    left(page, 4)
    assert [(r["label"], r["verdict"]) for r in asking_why()[1]] == [("billing", "no")]
