"""Input past a limit is refused by a process that has little memory and little time."""

import zipfile

import pytest
import xlsxwriter

from interval import limits

resource = pytest.importorskip("resource")


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def long_text(folder):
    (folder / "in.csv").write_text("text\nshort one\n" + "word " * 10_000_000 + "\n")
    return ["new", "p", "in.csv", "--classes", "a,b"]


def many_classes(folder):
    rows = "".join(f"the text number {n},class {n}\n" for n in range(100_000))
    (folder / "in.csv").write_text("text,label\n" + rows)
    return ["new", "p", "in.csv", "--label-column", "label"]


def swollen_workbook(folder):
    with xlsxwriter.Workbook(folder / "in.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", "some words here"])
    with (
        zipfile.ZipFile(folder / "in.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/worksheets/sheet2.xml", "w") as sheet,
    ):
        for _ in range(limits.WORKBOOK_BYTES // 10**7 + 1):
            sheet.write(b" " * 10**7)
    return ["new", "p", "in.xlsx", "--classes", "a,b"]


def one_string_many_times(folder):
    with xlsxwriter.Workbook(folder / "in.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", *["word " * 6_000] * 100_000])
    return ["new", "p", "in.xlsx", "--classes", "a,b"]


def long_rule(folder):
    (folder / "rules.txt").write_text("(" * 2_000_000)
    return ["rules", "import", "tickets", "rules.txt"]


def deep_rule(_folder):
    return ["rules", "add", "tickets", "not " * 900 + 'ngram("a") -> billing']


@pytest.mark.parametrize(
    "make", [long_text, many_classes, swollen_workbook, one_string_many_times, long_rule, deep_rule]
)
def test_refused_under_a_cap(cli, folder, make):
    done = cli(*make(folder.parent), cwd=folder.parent, preexec_fn=capped, code=1)
    assert "the limit is" in done.stderr and len(done.stderr.splitlines()) == 1
    assert not (folder.parent / "p").exists()
