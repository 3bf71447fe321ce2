"""CSV, TSV and plain lines, as people really save them."""

import csv
import io
import random
import tracemalloc

import pytest

from interval.errors import IntervalError, TooLarge
from interval.files import read_batches, read_table, read_text, text_columns

ROWS = [
    ["007", "The café was closed, so I left", "bad"],
    ["2", 'They said "wait" and\nnever came back', "bad"],
    ["3", "NA", "good"],
    ["4", "Très bien; it only cost £20 – thanks", "good"],
    ["5", "null", ""],
    ["6", "A friendly team and a quick answer", "good"],
]
HEADERS = [["id", "text", "label"], ["Nr", "Kundenstimme", "Art"]]


def written(rows, **options):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\r\n", **options}).writerows(rows)
    return out.getvalue()


SAVED = {
    "clean": written,
    "semicolons": lambda rows: written(rows, delimiter=";"),
    "tabs": lambda rows: written(rows, delimiter="\t"),
    "pipes": lambda rows: written(rows, delimiter="|"),
    "all quoted": lambda rows: written(rows, quoting=csv.QUOTE_ALL),
    "padded": lambda rows: written(rows, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "old Mac": lambda rows: written(rows).replace("\r\n", "\r"),
    "doubled line ends": lambda rows: written(rows, lineterminator="\r\r\n"),
    "no last line end": lambda rows: written(rows).rstrip(),
    "sep line": lambda rows: "sep=;\n" + written(rows, delimiter=";"),
    "title": lambda rows: written([["Feedback"], [], *rows]),
    "title from Excel": lambda rows: written([["Survey, spring", "", ""], ["", "", ""], *rows]),
    "details": lambda rows: written([["Exported", "2026-01-01"], ["Rows", "6"], [], *rows]),
    "comments": lambda rows: "# Exported: 2026-01-01\n" + written(rows),
    "fence": lambda rows: f"```csv\n{written(rows)}```\n",
    "empty rows": lambda rows: written([*rows[:3], [], ["  "], *rows[3:], ["", "", ""]]),
    "unnamed columns": lambda rows: written([["", *row, "", ""] for row in rows]),
    "two files joined": lambda rows: written(rows[:3]) + "\ufeff" + written([rows[0], *rows[3:]]),
    "short rows": lambda rows: written([row if row[-1] else row[:-1] for row in rows]),
}


@pytest.mark.parametrize("header", HEADERS, ids=["usual names", "other names"])
@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_clean_table(save, way, header):
    table = read_table(save(SAVED[way]([header, *ROWS])))
    assert (table.columns, table.rows) == (header, ROWS)


@pytest.mark.parametrize("way", ["clean", "semicolons", "tabs", "title", "comments", "empty rows"])
def test_without_a_header_the_first_row_is_kept(save, way):
    table = read_table(save(SAVED[way](ROWS)))
    assert (table.columns, table.rows) == (["column_1", "column_2", "column_3"], ROWS)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((name, ROWS[3][1]) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32")),
        ("cp1252", "Où est ma commande ? Elle n’est pas arrivée, c’est très long"),
        ("utf-8", "padded" + "\0" * 30),
        ("cp1252", "I was charged £20 twice"),
        ("cp1252", "Não recebi a informação da cobrança"),
        ("cp1250", "Proszę o zwrot pieniędzy za zamówienie"),
        ("cp1251", "Верните деньги за мой заказ"),
        ("cp1256", "أريد استرداد المبلغ من فضلك"),
        ("gbk", "我的订单在哪里，请给我退款"),
        ("cp932", "注文はどこですか。返金してください"),
        ("utf-8", "👩‍💻✅"),
        ("utf-8", "\x1b[31mrouge é\x1b[0m"),
        ("utf-8", "<meta charset=iso-8859-1> café"),
    ],
)
@pytest.mark.parametrize("before", [0, 12_000])
def test_encodings_however_late_the_first_accent(save, encoding, text, before):
    content = "text,label\n" + "Where is my order,a\n" * before + f'"{text}",b\n'
    assert read_table(save(content, encoding=encoding)).rows[before:] == [[text, "b"]]


def test_a_named_encoding_is_obeyed_or_refused(save):
    path = save("text\nnaïve résumé\n", encoding="mac_roman")
    assert read_table(path, encoding="mac_roman").rows == [["naïve résumé"]]
    with pytest.raises(IntervalError, match="not all utf-8 text"):
        read_table(path, encoding="utf-8")
    with pytest.raises(IntervalError, match="Unknown encoding 'klingon'"):
        read_table(path, encoding="klingon")


@pytest.mark.parametrize("name", ["texts.csv", "texts.txt", "texts"])
@pytest.mark.parametrize("header", ["", "text\n"])
@pytest.mark.parametrize(
    "texts",
    [
        ["Hello there, where is it", "It came late, and it was broken", "Fine by me, thanks a lot"],
        ["No, no, no", "thanks a lot", "It cost 1,000 dollars; too much"],
        ['"Fast" they said, ha', 'a 5" nail', '"never closed', "[urgent] call me"],
        ["我的订单在哪里,已经等了三天", "请给我退款", "包裹破损了,怎么办,谢谢"],
    ],
)
def test_one_column_keeps_its_commas_and_quotes(save, name, header, texts):
    table = read_table(save(header + "\n".join(texts), name))
    assert table.rows == [[text] for text in texts]


def test_a_short_first_line_of_a_list_is_a_text(save):
    table = read_table(save("Thanks\nWhere is my order now\nIt has not come yet\n", "a.txt"))
    assert (table.columns, len(table)) == (["text"], 3)


def test_a_title_right_above_the_header_of_an_unlabelled_file(save):
    texts = ["where is my order", "I want my money back", "it never came at all"]
    for header, end in (("text", ""), ("foo,bar", ",")):
        path = save(f"Spring export\n{header}\n" + "".join(f"{text}{end}\n" for text in texts))
        assert read_table(path).column(1) == texts


@pytest.mark.parametrize("missing", ["N/A", "nan", "#DIV/0!"])
def test_a_missing_number_in_the_first_row_is_not_a_column_name(save, missing):
    rows = [[missing, "It came late"], ["2", "It never came"], ["3", "It came in pieces"]]
    assert read_table(save(written(rows))).rows == rows


def test_a_class_with_the_name_of_a_column_is_not_a_header(save):
    rows = [["question", "Why"], ["praise", "It works very well"], ["question", "How do I pay"]]
    assert read_table(save(written(rows))).rows == rows


def test_long_questions_can_be_column_names(save):
    names = ["When", "What did you like about us?", "What should we do better, if anything?"]
    rows = [[f"2026-01-0{n}", f"The staff on day {n}", f"Open {n} hours more"] for n in (1, 2, 3)]
    assert read_table(save(written([names, *rows]))).columns == names


def test_hints_and_the_header_option_settle_doubt(save):
    path = save("foo,bar\nred,x\nblue,y\n")
    assert len(read_table(path)) == len(read_table(path, hints=["2"])) == 3
    assert read_table(path, hints=["FOO"]).columns == ["foo", "bar"]
    assert read_table(path, header=True).columns == ["foo", "bar"]
    assert len(read_table(save("text,label\na,b\n"), header=False)) == 2


def test_names_are_unique_and_an_unnamed_column_with_data_is_kept(save):
    table = read_table(save(",text,text ,\n0,a,b,\n1,c,d,note\n2,e,f,\n"))
    assert table.columns == ["column_1", "text", "text_2", "column_4"]
    assert table.rows[1] == ["1", "c", "d", "note"]


def test_a_text_split_by_its_own_commas_is_put_together(save):
    fine = "2,It is all fine now,good\n3,It broke at once,bad\n"
    table = read_table(save(f"id,text,label\n1,Well, no, thanks,odd\n{fine}4,Paid 1,000,bad\n"))
    assert table.column("text")[::3] == ["Well, no, thanks", "Paid 1,000"]
    spilt = read_table(save("v1,v2,,\nham,See you soon,,\nspam,Win, now, ok\nham,Go on home,,\n"))
    assert spilt.rows[1] == ["spam", "Win, now, ok"]
    with pytest.raises(IntervalError, match="Line 4 .* has 4 cells, not 3"):
        read_table(save(f"id,text,label\n{fine}4,It is late,bad,extra\n"))


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_stray_quote_mark_swallows_no_row(save, separator):
    texts = ['"never closed at all', "in between the two", '"Hi" she said to me', 'the very end"']
    content = "".join(f"ham{separator}{text}\n" for text in texts)
    assert read_table(save(content)).column(2) == texts


def test_quote_marks_escaped_with_backslashes(save):
    table = read_table(save('text,label\n"He said \\"hi\\", twice",a\n"Yes, fine",b\n'))
    assert table.column("text") == ['He said "hi", twice', "Yes, fine"]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.csv", "is empty"),
        (b"\xef\xbb\xbf\r\n ,\r\n", "a.csv", "is empty"),
        (b"", "a.jsonl", "is empty"),
        (random.Random(0).randbytes(5000), "a.csv", "not a file of text"),
        (bytes(5000), "a.csv", "not a file of text"),
        (b"%PDF-1.7\n", "a.csv", "PDF"),
        (b"<!DOCTYPE html>\n<p>Sign in", "a.csv", "web page"),
        (b"\x1f\x8b\x08\0", "a.csv.gz", "compressed"),
        (b"PK\x03\x04junk", "a.xlsx", "damaged"),
        (b"PAR1\x15junk", "a.parquet", "not a whole Parquet"),
        (b'id,text,label\n1,"cut off in the', "a.csv", "Line 2 .* never closed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_refused_in_one_line_by_the_users_name(save, content, name, cause):
    with pytest.raises(IntervalError, match=cause) as caught:
        read_table(save(content, "upload.tmp"), name=name)
    assert name in str(caught.value) and "\n" not in str(caught.value)


def test_a_path_is_never_a_pattern(save, tmp_path):
    assert len(read_table(save("text\nhello\n", "a [1]*.csv"))) == 1
    for path in (tmp_path / "*.csv", "", "a\0b", "x" * 5000):
        with pytest.raises(IntervalError, match="path of a local file"):
            read_table(path)


def test_a_folder_gives_a_row_for_each_file_in_natural_order(save, tmp_path):
    with pytest.raises(IntervalError, match="no .txt files"):
        read_table(tmp_path)
    for name in ("10.txt", "2.TXT", "._2.txt", "notes.md"):
        save(f"from {name}\r\nand more\r\n", f"good/{name}", "utf-16")
    assert read_table(tmp_path).rows == [
        [f"good/{name}", f"from {name}\nand more", "good"] for name in ("2.TXT", "10.txt")
    ]


def test_batches_name_a_long_text_by_its_row_in_the_file(save):
    *_, last = read_batches(save("text\n" + "short one\n" * 4 + "x" * 200_001), rows=2)
    with pytest.raises(TooLarge, match="row 5 has 200,001 characters"):
        last.texts(["text"])


def test_batches_do_not_hold_the_file(save):
    path = save("text,label\n" + f"{'word ' * 60},a\n" * 30_000)
    read_table(save("text\nloads the modules", "first.csv"))
    tracemalloc.start()
    try:
        assert sum(map(len, read_batches(path, rows=100))) == 30_000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


def test_read_text(save):
    assert read_text(save("# café\r\nrule\r\n", encoding="utf-16")) == "# café\nrule\n"
    with pytest.raises(TooLarge):
        read_text(save(b"x" * 10_000_001))


@pytest.mark.parametrize(
    ("name", "rows", "columns", "sample"),
    [
        ("spam.csv", 5572, ["v2"], "FML, PO Box 5249, MK17"),
        ("spam.csv", 5572, ["v2"], "£1.50"),
        ("SMSSpamCollection", 5574, ["column_2"], '"Pete can you'),
        ("Youtube01-Psy.csv", 350, ["CONTENT"], "Huh, anyway"),
        ("ag_news_test.csv", 500, ["column_2", "column_3"], "after talks\nUnions"),
    ],
)
def test_files_as_distributed(shared, name, rows, columns, sample):
    table = read_table(shared / "files" / name)
    assert (len(table), text_columns(table)) == (rows, columns)
    assert any(sample in text for text in table.texts(columns))


@pytest.mark.parametrize("name", ["sms", "trec"])
def test_published_rules_read_exactly(shared, name):
    path = shared / "datasets" / name / "rules.csv"
    table = read_table(path)
    assert [table.columns, *table.rows] == list(csv.reader(path.read_text("utf-8").splitlines()))


def test_patterns_keep_their_spaces_and_apostrophes(save):
    rows = [[" free |win ", "spam"], ["'-", "ham"]]
    assert read_table(save(written([["regex", "label"], *rows]))).rows == rows
