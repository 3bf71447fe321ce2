"""The form never saves what she did not mean, never says what is not so, and has no dead end."""

import re
import time

import pytest
import xlsxwriter
from playwright.sync_api import expect

import interval
from interval.store import sessions
from interval.store.sessions import QueryRow

PHONE = {"width": 360, "height": 640}


@pytest.fixture
def store(app, site):
    return app.extensions["interval"].project.store


@pytest.fixture
def asked(page, site, left):
    """Shows the first question of a session with these options; returns the session's path."""

    def show(**options):
        session = site.start(**{"budget": 5, **options})
        page.goto(site.link)
        left(page, 5)
        return session

    return show


def kinds(site):
    return [answer["kind"] for answer in site("GET", "answers")["items"]]


def visit(page, site, path):
    page.goto(f"{site.target}/{path}?token={site.token}")


def test_words_are_selected_by_keyboard_without_undoing_or_skipping(page, site, asked, left):
    asked()
    page.keyboard.press("Shift+ArrowRight")
    page.locator(".asked").focus()
    words = re.findall(r"\w+", text := page.locator(".asked").text_content())
    for key in ["ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowLeft"]:
        page.keyboard.press(key)
    expect(page.locator(".offer-rule")).to_contain_text(f"from “{words[0]}")
    assert text.startswith(page.evaluate("getSelection().toString()")) and kinds(site) == []


def test_a_second_enter_answers_nothing_and_topup_is_found(page, site, asked, left):
    for name in ["top_up", *(f"spare {n}" for n in range(7))]:
        site("POST", "classes", name=name)
    asked(rules=False)
    page.keyboard.type("topup\n")
    left(page, 4)
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#last")).to_contain_text("Skipped")
    assert kinds(site) == ["skip", "label"] and site("GET", "status")["labels_by_class"]["top_up"]


def test_an_edit_is_cancelled_and_one_that_matches_nothing_is_refused(page, site, store, left):
    session = site("POST", "sessions", budget=5)["id"]
    offered = sessions.add_query(store, QueryRow(session, "rule", [0], 'ngram("refund")', 0))
    sessions.show(store, session, offered.id)
    page.goto(site.link)
    left(page, 5)
    page.keyboard.press("e")
    page.get_by_label("Words to look for").fill("zebra")
    page.get_by_role("button", name="Usually").click()
    expect(page.get_by_text("it would teach nothing")).to_be_visible()
    page.get_by_role("button", name="Cancel the edit").click()
    expect(page.locator(".sentence")).to_have_text("Texts that mention refund are billing")
    page.keyboard.press("y")
    left(page, 4)
    assert [rule["rule"] for rule in site("GET", "rules")["items"]] == [
        'ngram("refund") -> billing'
    ]


def test_the_start_form(page, make_app, listen, tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "two.xlsx") as book:
        for name in ("May", "June"):
            sheet = book.add_worksheet(name)
            rows = [[f"{name} had problem number {n}", ["b", "o", "NA"][n % 3]] for n in range(9)]
            for number, row in enumerate([["text", "kind"], *rows]):
                sheet.write_row(number, 0, row)
    site = listen(make_app(tmp_path / "new"))
    page.goto(site.link)
    page.set_input_files("#file", file)
    page.get_by_label("Which holds the texts?").select_option("June")
    page.get_by_label("Labels that you already have").select_option("kind")
    expect(page.get_by_text("3 rows with the label 'NA' will be left unlabelled")).to_be_visible()
    page.get_by_label("Class name").first.fill("billing")
    page.get_by_label("Description").last.press("Enter")
    page.keyboard.type("shipping")
    expect(page.get_by_label("Class name").last).to_have_value("shipping")
    assert not (tmp_path / "new" / "project.db").exists()
    with page.expect_navigation():
        page.get_by_role("button", name="Start teaching").click()
    assert site("GET", "status")["labels_by_class"] == {"billing": 3, "o": 3, "shipping": 0}


def test_after_the_time_is_up_a_kept_answer_is_sent_and_nothing_is_undone(
    page, site, store, network
):
    session = site.start(minutes=1, rules=False)
    page.goto(site.link)
    expect(page.locator(".asked")).to_be_visible()
    network.drop = lambda request: request.method == "POST"
    page.keyboard.press("1")
    expect(page.get_by_text("not saved yet")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("about:blank")
    network.drop = lambda request: False
    # Its start tells one session from another, so the budget is cut rather than the clock moved.
    store.write("UPDATE sessions SET options = json_set(options, '$.minutes', 0.0001)")
    page.goto(site.target)
    expect(page.get_by_text("You gave 1 answer, and all are saved")).to_be_visible()
    expect(page.locator("#undo")).to_be_disabled()
    site("POST", f"{session}/undo", 409)
    assert kinds(site) == ["label"]


def test_a_complaint_goes_once_an_answer_is_saved(page, site, asked, left):
    session = asked(rules=False)
    query = site("GET", f"{session}/next")
    site("POST", f"{session}/answers", query_id=query["id"], label="outage")
    page.keyboard.press("1")
    expect(page.get_by_text("That answer was not saved")).to_be_visible()
    left(page, 4)
    page.keyboard.press("1")
    left(page, 3)
    expect(page.get_by_text("not saved")).to_have_count(0)


def test_a_revoked_link_says_so_and_a_new_one_brings_the_answer_in(page, site, left):
    expert = site.invite("desk", budget=5, rules=False)
    page.goto(expert.link)
    left(page, 5)
    site("DELETE", f"invitations/{expert.id}")
    page.keyboard.press("1")
    expect(page.get_by_text(re.compile("link was revoked.*is not saved"))).to_be_visible()
    expect(page.get_by_text(re.compile("cannot be reached|sent again"))).to_have_count(0)
    page.goto(site("POST", f"invitations/{expert.id}/link")["link"])
    left(page, 4)
    expert("GET", "status", 401)


def test_the_owner_tries_a_new_link_and_stays_signed_in(page, site):
    site.invite("desk")
    visit(page, site, "experts")
    page.get_by_role("button", name="New link for desk").click()
    page.get_by_role("button", name="Make it").click()
    page.goto(page.get_by_label("The link", exact=True).input_value())
    expect(page.get_by_text("This link is for desk, and it works")).to_be_visible()
    page.goto(f"{site.target}/experts")
    expect(page.get_by_role("heading", name="Invitations")).to_be_visible()


def test_explore_loses_no_label_and_skips_no_text(page, site):
    visit(page, site, "explore")
    page.locator("[name=labelled]").select_option("false")
    expect(page.locator("#found")).to_have_text("61 texts, 60 of them distinct")
    for row in range(3):
        page.get_by_label(f"Label of text {row}", exact=True).select_option("billing")
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#texts .item").first).to_contain_text("text 25")
    page.get_by_label("Label of text 30", exact=True).press("ArrowDown")
    page.reload()
    while site("GET", "status")["labels"] < 4:
        time.sleep(0.05)


def test_blank_rows_count_for_no_rule(project):
    project.add_texts(["", " ", "fine"])
    assert project.matches('not ngram("the")')[-2:] == [60, 63]


def test_rules_have_no_dead_end(page, site):
    visit(page, site, "rules")
    page.get_by_role("button", name="New rule").click()
    page.get_by_label("Kind of condition").select_option("+regex")
    page.get_by_label("Words to look for").fill("(refund")
    page.get_by_role("button", name="Edit as text").click()
    expect(page.get_by_label("Texts for which")).to_have_value('regex("(refund")')
    page.get_by_label("Texts for which").fill('ngram("refund or invoice") -> billing')
    page.get_by_role("button", name="Use the form").click()
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("it would teach nothing")).to_be_visible()
    page.get_by_role("button", name="Look for “refund” or “invoice”").click()
    page.get_by_role("button", name="Save the rule").click()
    expect(page.locator("#rules code")).to_have_text('ngram("refund") or ngram("invoice")')
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No rules yet")).to_be_visible()
    site("POST", "rules", rule='ngram("refund or invoice") -> billing')
    page.reload()
    expect(page.get_by_text("mention the exact words “refund or invoice”")).to_be_visible()


def test_a_file_added_twice_is_pointed_out_and_can_be_removed(page, site, tmp_path):
    (file := tmp_path / "more.txt").write_text("where is it\nall is dark\n")
    visit(page, site, "batches")
    for button, added in [("Add these texts", 2), ("Add them a second time", 3)]:
        page.set_input_files("#file", file)
        page.get_by_role("button", name=button).click()
        expect(page.locator("#batches .item")).to_have_count(added)
    page.get_by_role("button", name="Remove more.txt", exact=True).click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#batches .item")).to_have_count(2)
    assert site("GET", "status")["texts"] == 63


def test_a_disagreement_is_settled_on_a_class_that_nobody_chose(page, site):
    for name in ("billing", "outage"):
        expert = site.invite(name, budget=1, overlap=1)
        query = expert("GET", f"{expert.session}/next")
        expert("POST", f"{expert.session}/answers", query_id=query["id"], label=name)
    visit(page, site, "answers")
    page.get_by_label("Settle on another class").select_option("shipping")
    expect(page.get_by_label("Settle on another class")).to_have_count(0)
    assert site("GET", "status")["labels_by_class"]["shipping"] == 1


def test_the_screens_of_a_project_that_is_still_being_read(
    page, make_app, listen, tmp_path, tickets, left
):
    texts = [f"{text} (ticket {n})" for n in range(1_000) for text in tickets.gold]
    interval.Project.create(tmp_path / "large", texts, tickets.classes).close()
    site = listen(make_app(tmp_path / "large"))
    site.start(budget=5)
    page.set_viewport_size(PHONE)
    page.goto(site.link)
    left(page, 5)
    expect(page.get_by_text("of 60,000")).to_be_visible()
    expect(page.locator("#undo")).to_be_in_viewport(ratio=1)
    for rule in ('ngram("refund")', "entity(MONEY)"):
        site("POST", "rules", rule=f"{rule} -> billing")
    page.goto(f"{site.target}/rules")
    expect(page.get_by_text("10,000 texts").first).to_be_visible()
    expect(page.get_by_text(re.compile(r"about [\d,]+ texts"))).to_be_visible()
    page.goto(f"{site.target}/explore?order=least_sure")
    expect(page.locator("#found")).to_contain_text(re.compile(r"among [\d,]+ read so far"))
    page.goto(f"{site.target}/progress")
    expect(page.get_by_text("rest on the texts read so far")).to_be_visible()
