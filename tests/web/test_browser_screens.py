"""The other screens in Chromium, and every screen's accessibility."""

import re

from playwright.sync_api import expect

MARKUP = '<img src=x onerror="alert(1)">x<b>'


def test_every_screen_is_accessible_and_shows_markup_as_text(page, site, tickets, check, left):
    site("POST", "classes", name=MARKUP, description=MARKUP)
    site("POST", "rules", rule=f"ngram('the') or ngram('{MARKUP}') -> outage")
    for text_id in (0, 5, 10, 15, 20, 40):
        site("PUT", f"texts/{text_id}/label", label=tickets.gold[tickets.texts[text_id]])
    for name, label in [("first", "outage"), (MARKUP, MARKUP)]:
        expert = site.invite(name, budget=1, overlap=1)
        query = expert("GET", f"{expert.session}/next")
        expert("POST", f"{expert.session}/answers", query_id=query["id"], label=label)
    audit = site.start(budget=1, audit=True)
    site("POST", f"{audit}/answers", query_id=site("GET", f"{audit}/next")["id"], label="outage")

    page.goto(site.target)
    check("text=Sign in")
    page.get_by_label("Token").fill(site.token)
    page.keyboard.press("Enter")
    check("text=Ready to teach")
    for path, ready in [
        ("write", ".chip"),
        ("rules", ".figures"),
        ("answers", "text=Settle on"),
        ("progress", "#by-class table"),
        ("audit", ".big"),
        ("classes", ".item"),
        ("batches", ".item"),
        ("experts", ".item"),
        ("download", "#try"),
        ("missing", "text=No such page"),
        ("explore?q=refund", ".item .tag"),
    ]:
        page.goto(f"{site.target}/{path}")
        check(ready)
        assert page.locator("main img").count() == 0
        assert path in ("audit", "batches", "download", "missing") or MARKUP in page.text_content(
            "main"
        )
    page.get_by_role("button", name="Why?").first.click()
    check("dialog >> text=This text was labelled so")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Why?").nth(1).click()
    check("dialog .shares")

    site.start(budget=10, min_rules=8)
    page.goto(site.target)
    check(".asked")
    for remaining in range(9, 0, -1):
        label = tickets.gold[page.locator(".asked").text_content()]
        page.get_by_role("button", name=label).click()
        left(page, remaining)
        if page.locator(".verdicts").count():
            break
    check(".verdicts")
    page.keyboard.press("e")
    check(".editor")
    for number in range(6):
        site("POST", "classes", name=f"spare {number}")
    site.start(budget=1, rules=False)
    page.reload()
    check("[role=listbox]")


def test_the_start_and_model_screens_are_accessible(
    page, listen, make_app, project, tmp_path, check
):
    page.goto(listen(make_app(tmp_path / "new")).link)
    content = f"text,tag\n{MARKUP} and some more words,a\nother words are here,b\n".encode()
    page.set_input_files("#file", {"name": "t.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_label("Labels that you already have").select_option("tag")
    expect(page.get_by_label("Class name").last).to_have_value("b")
    check(".sample")
    assert page.locator("main img").count() == 0

    project.export(tmp_path / "model", "tiny")
    page.goto(listen(make_app(tmp_path / "model")).link)
    page.get_by_label("A text to classify").fill("my parcel is late")
    page.get_by_role("button", name="Classify").click()
    check(".shares")


def test_writing_a_rule_from_a_group_records_its_time(page, site):
    page.goto(f"{site.target}/rules?token={site.token}")
    page.get_by_role("link", name="Write from similar texts").click()
    page.locator(".chip").first.click()
    expect(page.get_by_text(re.compile("Your rule matches [2-5] of these 5"))).to_be_visible()
    page.get_by_label("Kind of condition").select_option("+ngram")
    page.get_by_label("Words to look for").fill("zebra")
    expect(page.get_by_text("Your rule matches 0 of these 5")).to_be_visible()
    page.locator(".chip").first.click()
    expect(page.get_by_text(re.compile("Your rule matches [2-5] of these 5"))).to_be_visible()
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("The rule is saved")).to_be_visible()
    assert site("GET", "rules")["items"][0]["seconds"] is not None


def test_labelling_from_a_search_and_changing_it_in_the_history(page, network, site):
    page.goto(f"{site.target}/explore?token={site.token}")
    page.get_by_role("searchbox").fill("COUR rain")
    expect(page.locator("#texts .item .tag")).to_have_count(5)
    expect(page.locator("mark").first).to_have_text("courier")
    page.get_by_label("Label of text").first.select_option("billing")
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.get_by_role("button", name="Similar").first.click()
    expect(page.locator("#found")).to_have_text("60 texts, 59 of them distinct")
    page.go_back()
    expect(page.get_by_label("Label of text").first).to_have_value("billing")
    page.get_by_role("button", name="Search by rule").click()
    page.get_by_label("Words to look for").fill("urgent")
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_have_text("1 text")

    page.get_by_role("link", name="Answers").click()
    network.drop = lambda request: request.method == "PATCH"
    page.get_by_label("Class", exact=True).select_option("outage")
    expect(page.get_by_text("That was not saved")).to_be_visible()
    expect(page.get_by_label("Class", exact=True)).to_have_value("billing")
    network.drop = lambda request: False
    page.get_by_label("Class", exact=True).select_option("shipping")
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert site("GET", "status")["labels_by_class"] == {"billing": 0, "outage": 0, "shipping": 1}
    page.get_by_role("button", name="Take back").click()
    expect(page.get_by_text("No answers yet")).to_be_visible()


def test_renaming_and_merging_classes(page, site):
    site("PUT", "texts/0/label", label="billing")
    page.goto(f"{site.target}/classes?token={site.token}")
    page.get_by_role("button", name="Edit outage").click()
    page.get_by_label("Name", exact=True).fill("Billing")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("repeats 'billing'")
    page.get_by_label("Name", exact=True).fill("trouble")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Merge billing").click()
    page.get_by_label("Into").select_option("trouble")
    page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    expect(page.locator("#classes .item")).to_have_count(2)
    assert site("GET", "status")["labels_by_class"] == {"trouble": 1, "shipping": 0}


def test_an_invited_expert_teaches_until_revoked(page, browser, site, left):
    page.goto(f"{site.target}/experts?token={site.token}")
    page.get_by_label("Name").fill("Support desk")
    page.get_by_role("button", name="Make a link").click()
    with browser.new_context() as context:
        guest = context.new_page()
        guest.goto(page.get_by_label("The link", exact=True).input_value())
        left(guest, 50)
        links = guest.get_by_role("navigation").get_by_role("link")
        expect(links).to_have_text(["Teach", "Write a rule", "Answers"])
        guest.keyboard.press("1")
        left(guest, 49)
        page.get_by_role("button", name="Revoke the link").click()
        page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
        expect(page.get_by_text("revoked", exact=True)).to_be_visible()
        guest.keyboard.press("s")
        expect(guest.locator("#question")).to_contain_text("You are signed out")


def test_a_failed_job_shows_and_can_be_tried_again(page, app, site):
    app.extensions["interval"].project.current.failures.record("indexing", "The disk is full.")
    page.goto(site.link)
    expect(page.get_by_text("The indexing failed. The disk is full.")).to_be_visible()
    with page.expect_event("load"):
        page.get_by_role("button", name="Try again").click()
    assert site("GET", "status")["failures"] == {}


def test_importing_switching_and_exporting_rules(page, site):
    page.goto(f"{site.target}/rules?token={site.token}")
    expect(page.get_by_text("No rules yet")).to_be_visible()
    rules = b'ngram("refund") -> billing\nngram("parcel") -> shipping\n'
    page.set_input_files("#rule-file", {"name": "r.txt", "mimeType": "text/plain", "buffer": rules})
    page.get_by_label("In use").first.click()
    expect(page.get_by_text("Off", exact=True)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert download.value.path().read_bytes() == rules.replace(b'ngram("p', b'off: ngram("p')


def test_a_doubted_label_is_put_right(page, site, tickets):
    for text_id in range(0, 60, 2):
        site("PUT", f"texts/{text_id}/label", label=tickets.gold[tickets.texts[text_id]])
    site("PUT", "texts/47/label", label="billing")
    page.goto(f"{site.target}/answers?token={site.token}")
    page.get_by_role("button", name="Change to shipping").click()
    expect(page.get_by_role("heading", name="second look")).to_be_hidden()
    assert site("GET", "texts/47")["label"] == "shipping"


def test_adding_texts_shows_their_indexing(page, app, site, monkeypatch):
    monkeypatch.setattr(app.extensions["interval"].project.current.indexer, "start", lambda: None)
    page.goto(f"{site.target}/batches?token={site.token}")
    texts = b"text\nthe zebra ate my parcel\n"
    page.set_input_files("#file", {"name": "t.csv", "mimeType": "text/csv", "buffer": texts})
    page.get_by_role("button", name="Add these texts").click()
    expect(page.get_by_text("Added 1 text.")).to_be_visible()
    expect(page.get_by_role("progressbar", name="Texts read")).to_have_attribute("max", "61")


def test_an_expert_with_minutes_sees_a_clock_and_can_write_a_rule(page, site):
    expert = site.invite("guest", minutes=90)
    page.goto(expert.link)
    expect(page.locator("#left")).to_have_text(re.compile(r"^\d\d:\d\d left$"))
    page.get_by_role("link", name="Write a rule").click()
    page.locator(".chip").first.click()
    expect(page.get_by_text("Your rule matches")).to_be_visible()
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("The rule is saved")).to_be_visible()
    assert expert("GET", expert.session)["spent"] == 1


def test_explore_says_when_the_model_is_behind_and_refreshes_itself(page, app, site):
    page.goto(f"{site.target}/explore?token={site.token}")
    first = page.locator("#texts .item .tag").first
    expect(first).to_contain_text("model: billing")
    with app.extensions["interval"].project.current._overview._computing:  # as if it took long
        for text_id in range(5):
            site("PUT", f"texts/{text_id}/label", label="outage")
        page.reload()
        expect(page.locator("#learning")).to_contain_text("still learning")
        page.get_by_role("button", name="Why?").first.click()
        expect(page.get_by_role("dialog")).to_contain_text("still learning")
    expect(page.get_by_role("heading", name="Why “outage”?")).to_be_visible()
    page.get_by_role("button", name="Close").click()
    expect(first).to_contain_text("label: outage")
    expect(page.locator("#learning")).to_be_empty()


def test_a_rules_verdict_and_the_owners_change_of_an_answer(page, site):
    expert = site.invite("guest", budget=1)
    expert("POST", f"{expert.session}/rules", rule='ngram("refund") -> billing')
    page.goto(f"{site.target}/answers?token={site.token}")
    page.get_by_label("Class", exact=True).select_option("outage")
    expect(page.get_by_text("guest, changed by owner")).to_be_visible()
    page.get_by_role("link", name="Rules").click()
    page.get_by_label("Verdict").select_option("no")
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    page.get_by_role("button", name="New rule").click()
    page.get_by_label("Words to look for").fill("refund")
    page.get_by_role("dialog").locator("select").last.select_option("outage")
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("known already, and stays rejected")).to_be_visible()


def test_a_column_rule_is_written_in_the_form_and_tried(page, app, site, check):
    app.extensions["interval"].project.add_texts([{"text": "why two charges", "stars": 1}])
    page.goto(f"{site.target}/rules?token={site.token}")
    page.get_by_role("button", name="New rule").click()
    page.get_by_label("Kind of condition").select_option("+column:<=")
    page.get_by_label("Words to look for").fill("2")
    page.get_by_role("dialog").locator("select").last.select_option("outage")
    page.get_by_label("Always: every text").check()
    check("text=Matches 1 text")
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("have at most 2 in the column stars are outage")).to_be_visible()
    expect(page.locator("#rules").get_by_text("Binds")).to_be_visible()
    page.get_by_role("link", name="Model", exact=True).click()
    page.get_by_role("link", name="Download").click()
    page.get_by_label("A text to classify").fill("the invoice is wrong")
    page.get_by_role("button", name="Classify").click()
    expect(page.locator("#tried")).to_contain_text(re.compile("billing.*weighed most.*invoice"))
    page.get_by_label("stars").fill("1")
    page.get_by_role("button", name="Classify").click()
    check("text=A rule that binds decided")
