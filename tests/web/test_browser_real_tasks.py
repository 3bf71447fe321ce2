"""Catch-alls, guesses, examples and the operating point, in Chromium."""

from playwright.sync_api import expect

CATCH_ALL = "The class for “anything else”"


def test_the_start_form_shows_the_catch_all_and_takes_guesses(
    page, listen, make_app, tickets, tmp_path
):
    site = listen(make_app(tmp_path / "new"))
    rows = "".join(f'"{text}",{label}\n' for text, label in tickets.gold.items())
    (file := tmp_path / "old.csv").write_text(f"text,old\n{rows}")
    page.goto(f"{site.target}/?token={site.token}")
    page.locator("#file").set_input_files(file)
    page.get_by_label("Guesses from another system").select_option("old")
    expect(page.get_by_label("Class name")).to_have_count(3)
    expect(page.get_by_label(CATCH_ALL)).to_have_value("")
    page.get_by_role("button", name="Add a class").click()
    page.keyboard.type("other")
    expect(page.get_by_label(CATCH_ALL)).to_have_value("other")
    page.get_by_label(CATCH_ALL).select_option("shipping")
    page.get_by_label("Class name").nth(3).fill("misc")
    page.get_by_role("button", name="Start teaching").click()
    expect(page.locator(".asked")).to_be_visible(timeout=90_000)
    status = site("GET", "status")
    assert (status["catch_all"], status["guesses"], status["labels"]) == ("shipping", 60, 0)


def test_a_class_is_seeded_and_a_wrong_description_shown(page, site, tickets):
    for text_id in range(0, 60, 4):
        site("PUT", f"texts/{text_id}/label", label=tickets.gold[tickets.texts[text_id]])
    site("PATCH", "classes/0", description=tickets.classes["outage"])
    site("PATCH", "classes/1", description=tickets.classes["billing"])
    page.goto(f"{site.target}/classes?token={site.token}")
    expect(page.locator("#doubts")).to_contain_text(
        "“billing” fits the texts labelled “outage”", timeout=60_000
    )
    page.get_by_label(CATCH_ALL).select_option("outage")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert site("GET", "status")["catch_all"] == "outage"
    page.get_by_role("button", name="Find examples shipping").click()
    page.keyboard.type("Where is my package?")
    page.get_by_role("button", name="Show similar texts").click()
    expect(page.locator(".item").first).to_contain_text("package", timeout=60_000)
    assert site("GET", "answers")["items"][0]["kind"] == "example"


def test_an_operating_point_is_chosen_from_the_plot(page, site):
    page.goto(f"{site.target}/download?token={site.token}")
    page.get_by_label("A class that must not be missed").select_option("outage", timeout=60_000)
    expect(page.locator("#catch")).to_be_focused()
    page.locator(".plot").first.locator(".level").nth(4).click()
    expect(page.get_by_label("How many to catch").first).to_have_value("0.9")
    page.get_by_label("What to send to a person").first.select_option("0.99")
    page.get_by_role("button", name="Save this choice").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    chosen = site("GET", "operating-point")["chosen"]
    assert (chosen["catch"], chosen["recall"], chosen["review_below"]) == ("outage", 0.9, 0.99)
    page.reload()
    expect(page.locator("option:checked", has_text="Catch 9 in 10")).to_have_count(1)
    page.get_by_label("A text to classify").fill("the invoice for my parcel will not load")
    page.get_by_role("button", name="Classify").click()
    expect(page.locator("#tried")).to_contain_text("marked for a person")
