"""Tags in the web form and through HTTP."""

import csv

import xlsxwriter
from playwright.sync_api import expect


def test_from_a_tagged_spreadsheet_to_a_download(page, listen, make_app, tagged, tmp_path, left):
    given = {text: tagged.gold[text] for text in tagged.texts[::8] if tagged.gold[text]}
    with xlsxwriter.Workbook(file := tmp_path / "tickets.xlsx") as book:
        rows = [["Ticket", "Topics"], *([t, "; ".join(given.get(t, ""))] for t in tagged.texts)]
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    site = listen(make_app(tmp_path / "new"))
    page.goto(site.link)
    page.set_input_files("#file", file)
    page.select_option("#label-column", "Topics")
    expect(page.get_by_label("several tags")).to_be_checked()
    expect(page.get_by_label("Class name")).to_have_count(3)
    expect(page.get_by_text("blank cell will be left unlabelled")).to_be_visible()
    page.fill("#amount", "6")
    page.get_by_role("button", name="Start teaching").click()
    for remaining in range(6, 0, -1):
        left(page, remaining)
        if not page.locator(".asked").count():
            page.keyboard.press("n")
            continue
        text = page.locator(".asked").text_content()
        names = page.locator(".tags .choice bdi").all_text_contents()
        expect(page.locator('.tags [aria-pressed="true"]')).to_have_count(0)
        given[text] = tagged.gold[text]
        for key in [
            *(str(names.index(tag) + 1) for tag in given[text]),
            "Enter" if given[text] else "0",
        ]:
            page.keyboard.press(key)
    page.locator(".row").get_by_role("link", name="Download").click()  # once the budget is spent
    page.wait_for_url("**/download")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as written:
        rows = list(csv.DictReader(written))
    assert {r["Ticket"]: r["label"] for r in rows if r["source"] in ("expert", "imported")} == {
        text: "|".join(tags) for text, tags in given.items()
    }
    assert sum(row["label"] == "|".join(tagged.gold[row["Ticket"]]) for row in rows) > 55


def test_enter_alone_answers_nothing_and_other_tags_are_found(
    page, listen, make_app, tag_folder, left
):
    site = listen(make_app(tag_folder))
    for number in range(12):
        site("POST", "classes", name=f"spare {number}")
    site("POST", "classes", name="top_up")
    site.start(budget=5, rules=False)
    page.goto(site.link)
    left(page, 5)
    expect(page.locator(".tags .choice")).to_have_count(9)
    first = page.locator(".tags .choice bdi").first.text_content()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Tick at least one tag")).to_be_visible()
    page.keyboard.type("22/topup\n")
    page.locator(".tags .choice").first.click()
    page.keyboard.press("Enter")
    left(page, 4)
    page.keyboard.press("Enter")
    assert [each["label"] for each in site("GET", "answers")["items"]] == [
        sorted([first, "top_up"])
    ]


def test_tags_are_changed_in_lists_and_a_rule_forbids_one(page, listen, make_app, tag_folder):
    site = listen(make_app(tag_folder))
    page.goto(f"{site.target}/explore?token={site.token}")
    page.get_by_label("Label of text 0", exact=True).click()
    for name in ("billing", "outage"):
        page.locator("dialog .choice", has_text=name).click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.goto(f"{site.target}/answers")
    page.get_by_text("billing, outage").click()
    for name in ("billing", "outage"):
        page.locator("dialog .choice", has_text=name).click()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert site("GET", "texts/0")["label"] == []
    page.goto(f"{site.target}/rules")
    page.get_by_role("button", name="New rule").click()
    page.get_by_label("Words to look for").fill("refund")
    page.get_by_label("get the tag").select_option("billing")
    page.get_by_label("Never:").check()
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("never get the tag")).to_be_visible()
    (predicted,) = site("POST", "predict", texts=["please refund my payment"])["predictions"]
    assert (predicted["label"], predicted["probabilities"]["billing"]) == ([], 0)
