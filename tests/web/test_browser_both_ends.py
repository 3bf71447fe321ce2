"""In Chromium: from a pile to classes, and from a shipped model to next month's texts."""

import re

from playwright.sync_api import expect

MARKUP = '<img src=x onerror="alert(1)">'
NEW = [f"the {thing} in room {n} is broken" for thing in ("chair", "lamp") for n in range(10)]


def as_file(name, lines):
    return {"name": name, "mimeType": "text/csv", "buffer": "\n".join(lines).encode()}


def test_a_pile_gets_its_classes_from_its_topics(page, listen, make_app, tickets, tmp_path, check):
    site = listen(make_app(tmp_path / "new"))
    page.goto(site.link)
    page.set_input_files("#file", as_file("pile.txt", tickets.texts))
    page.get_by_role("button", name="find some").click()
    check(".topic")
    assert page.locator("#menu a").count() == 6
    left_out = None
    for topic in page.locator(".topic").all():
        texts = topic.locator(".check").all_inner_texts()
        if (label := tickets.gold[texts[0].strip()]) == "shipping":
            topic.get_by_role("button", name="Ignore").click()
        else:
            topic.get_by_role("combobox").fill(label)
            page.keyboard.press("Enter")
            if not left_out:
                topic.get_by_role("checkbox").last.uncheck()
                left_out = texts[-1].strip()
    expect(page.locator("#chosen")).to_contain_text(re.compile(r"in 2 classes, \d ignored"))
    assert site("GET", "status")["classes"] == []
    check("#chosen")
    page.get_by_role("button", name="Save these choices").click()
    expect(page.locator("#classes .item")).to_have_count(3)
    check("#next-step a")
    labelled = [tickets.texts[each["text_id"]] for each in site("GET", "answers")["items"]]
    assert len(labelled) > 10 and left_out not in labelled
    texts = ["refund my payment", "the site is down", "where is my parcel"]
    predicted = [each["label"] for each in site("POST", "predict", texts=texts)["predictions"]]
    assert predicted == ["billing", "outage", "other"]
    page.get_by_role("link", name="Start teaching").click()
    page.get_by_role("button", name="Start teaching").click()
    expect(page.locator(".asked")).to_be_visible()


def test_a_labelled_file_is_scored_and_its_mistakes_read(page, site, tickets, check):
    site("PUT", "texts/0/label", label="billing")
    site("POST", "rules", rule='ngram("urgent") -> outage', verdict="always")
    rows = [f'"{text}",{label}' for text, label in tickets.gold.items()]
    page.goto(f"{site.target}/progress?token={site.token}")
    page.set_input_files(
        "#file", as_file("gold.csv", ["text,label", *rows, "a <b> refund,shipping"])
    )
    page.get_by_role("button", name="Score the model").click()
    check("#evaluation .big")
    expect(page.locator("#evaluation")).to_contain_text("Left out: 1 that the model was taught")
    page.get_by_role("button", name="4 texts of billing taken for outage").click()
    expect(page.locator("#evaluation .examples li")).to_have_text([re.compile("Urgent")] * 4)
    page.get_by_role("button", name="Show all mistakes").click()
    expect(page.locator("#evaluation .examples")).to_contain_text("a <b> refund")


def test_next_months_texts_are_noticed_taught_audited_and_compared(
    page, site, tickets, check, left, tmp_path
):
    audit = site.start(budget=10, audit=True)
    while query := site("GET", f"{audit}/next"):
        site("POST", f"{audit}/answers", query_id=query["id"], label=tickets.gold[query["text"]])
    (earlier := tmp_path / "model.zip").write_bytes(site.send("GET", "downloads/model").content)

    page.goto(f"{site.target}/batches?token={site.token}")
    page.set_input_files("#file", as_file("march.txt", NEW))
    page.get_by_label("A name for this batch").fill(MARKUP)
    page.get_by_role("button", name="Add these texts").click()
    check("#batches .warn")
    expect(page.locator("#batches .warn")).to_contain_text("unlike anything taught")
    page.get_by_role("link", name=f"Topics {MARKUP}").click()
    check(".topic")
    page.locator(".topic").get_by_role("combobox").fill("furniture")
    page.get_by_role("button", name="Save these choices").click()
    expect(page.locator("#classes .item")).to_have_count(4)

    page.get_by_role("link", name="Model", exact=True).click()
    check("#accuracy .warn")
    expect(page.locator("#accuracy")).to_contain_text(
        f"says nothing about the 20 texts of “{MARKUP}"
    )
    page.locator("#accuracy").get_by_role("link").click()
    expect(page.get_by_label("Texts to audit")).to_have_value(MARKUP)
    check("#batch")
    page.get_by_label("Budget", exact=True).fill("10")
    page.keyboard.press("Enter")
    for remaining in range(10, 0, -1):
        left(page, remaining)
        expect(page.locator(".asked")).to_contain_text("is broken")
        page.keyboard.press("4")
    expect(page.locator("#outcome")).to_contain_text("The audit stands for the 20 texts")
    assert not site("GET", "audit")["out_of_date"]

    page.goto(f"{site.target}/download")
    page.set_input_files("#earlier", earlier)
    expect(page.locator("#comparison")).to_contain_text("The new model is right more often")
    page.locator("#comparison summary", has_text="to furniture").first.click()
    check("#comparison .examples")
    assert page.locator("main img").count() == 0

    page.goto(f"{site.target}/batches")
    page.get_by_role("button", name="Remove texts").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#batches .item")).to_have_count(1)
    assert site("GET", "audit")["batches"] == [MARKUP]
