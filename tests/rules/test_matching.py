import csv
import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interval import IntervalError
from interval.corpus.texts import Texts
from interval.features.templates import default_templates
from interval.rules import Predicate, parse_condition
from interval.rules.matching import match, search_together
from interval.rules.wording import describe, evidence, marked
from interval.text.words import located_words, phrase, words


def highlight(condition, texts, doc):
    return marked(texts.texts[doc], evidence(condition, texts, doc))


@pytest.mark.parametrize(
    ("source", "text", "marked"),
    [
        ('ngram("café")', "Un CAFE\u0301 noir", "CAFE\u0301"),
        ('ngram("strasse")', "Die Straße", "Straße"),
        ('ngram("退款")', "我要退款了", "退款"),
        ('ngram("فاتورة")', "هذه فَاتُورَة خاطئة", "فَاتُورَة"),
        ('ngram("👍")', "great👍🏽!", "👍🏽"),
        ('ngram("don\'t")', "I don’t", "don’t"),
        ('ngram("エラー")', "エラー500が出ます", "エラー"),
        ('ngram("500")', "エラー500が出ます", "500"),
        ('ngram("500")', "에러500이 나요", "500"),
        ('ngram("パスワード")', "ﾊﾟｽﾜｰﾄﾞを忘れました", "ﾊﾟｽﾜｰﾄﾞ"),
        ('regex("ﾊﾟｽ")', "パスワード", "パス"),
        ('ngram("açılmıyor")', "UYGULAMA AÇILMIYOR", "AÇILMIYOR"),
        ('regex("açılm[ıi]yor")', "UYGULAMA AÇILMIYOR", "AÇILMIYOR"),
        ('regex("straße")', "DIE STRASSE", "STRASSE"),
        ('regex("stra[ßx]e$")', "Die Straße", "Straße"),
        (r'regex("\bкот\b")', "скот и кот!", "кот"),
        (r'regex("\b\d+\b")', "x1 エラー500が", "500"),
        (r'regex("^é\w+")', "Élève absent", "Élève"),
        ('regex("(?-i)[A-ZÉ]{3}")', "été, ÉTÉ", "ÉTÉ"),
        ('starts("how many")', "\ufeff How  many?", "How  many"),
        ('regex("ÉT[EÉ]")', "cet été", "été"),
        ('regex("（a")', "x（A", "（A"),
    ],
)
def test_case_and_form_are_ignored_and_evidence_is_marked(source, text, marked):
    corpus, condition = Texts(["nothing here", text]), parse_condition(source)
    assert match(condition, corpus).tolist() == [1]
    segments = highlight(condition, corpus, 1)
    assert "".join(part for part, _ in segments) == text
    assert [part for part, on in segments if on] == ([marked] if marked else [])


atoms = st.sampled_from([*"aéж .", r"\w", r"\W", r"\s", "[^a]", "[é-ж]", "(a|ж)", r"\d"])
pieces = st.tuples(atoms, st.sampled_from(["", "", "+", "?", "{2}", r"\b", r"\B"])).map("".join)


@given(
    st.sampled_from(["", "^"]), st.lists(pieces, min_size=1, max_size=4), st.sampled_from(["", "$"])
)
def test_patterns_match_as_pythons_do_in_spaced_scripts(start, middle, end):
    pattern = start + "".join(middle) + end
    texts = ["".join(each) for each in itertools.product("aÉж ,٣", repeat=3)]
    found = match(Predicate("regex", (pattern,)), Texts(texts)).tolist()
    assert found == [at for at, text in enumerate(texts) if re.search(pattern, text, re.I)]


sentences = st.lists(st.sampled_from(["a", "b", "ab", "É", "!", "好"]), max_size=6)


@given(st.lists(sentences, min_size=1, max_size=6), sentences.filter(bool))
def test_ngrams_equal_brute_force(texts, sought):
    corpus = Texts([" ".join(text) for text in texts])
    within = [
        at
        for at, text in enumerate(texts)
        if any(text[i : i + len(sought)] == sought for i in range(len(text)))
    ]
    opening = [at for at, text in enumerate(texts) if text[: len(sought)] == sought]
    assert match(Predicate("ngram", (" ".join(sought),)), corpus).tolist() == within
    assert match(Predicate("starts", (" ".join(sought),)), corpus).tolist() == opening


@given(st.lists(st.sampled_from([*"aÉß好👍 .'-$", "<br>", "&amp;", "e\u0301"])).map("".join))
def test_words_are_found_again_and_can_be_written_down(text):
    assert [word for word, _, _ in located_words(text)] == words(text)
    assert words(phrase(words(text))) == words(text)


def test_a_long_text_is_cut_to_the_evidence():
    corpus = Texts(["filler " * 500 + "needle" + " filler" * 500])
    segments = highlight(parse_condition('ngram("needle")'), corpus, 0)
    assert ("needle", True) in segments
    assert len("".join(text for text, _ in segments)) < 350


def test_a_pattern_that_backtracking_engines_choke_on():
    assert len(match(parse_condition('regex("(a+)+$")'), Texts(["a" * 50_000 + "!"]))) == 0


@pytest.mark.parametrize("name", ["sms", "trec"])
def test_published_patterns_match_as_in_python(shared, name):
    def column(file, key):
        with (shared / "datasets" / name / file).open(encoding="utf-8", newline="") as rows:
            return [row[key] for row in csv.DictReader(rows)]

    texts = [text for text in column("train.csv", "text")[:400] if text.isascii()]
    patterns = column("rules.csv", "regex")
    conditions, among = [Predicate("regex", (p,)) for p in patterns], Texts(texts)
    search_together(conditions, among)
    found = [match(condition, among) for condition in conditions]
    for pattern, docs in zip(patterns, found, strict=True):
        assert docs.tolist() == [i for i, t in enumerate(texts) if re.search(pattern, t, re.I)]


def test_plain_words():
    condition = parse_condition('prompt(topic, "sport") and not (entity(MONEY) or like("x"))')
    said = "".join(text for text, _ in describe(condition, default_templates("en")))
    assert said == (
        "seem to be about sport and are not ones that "
        "(contain an amount of money or are similar to x)"
    )


def test_every_family_on_real_models(project, tickets):
    def rows(word):
        return [at for at, text in enumerate(tickets.texts) if word in text]

    assert project.matches('ngram("REFUND") -> billing') == rows("refund")
    assert project.matches("entity(MONEY)") == rows("$40")
    assert project.matches("entity(GPE)") == rows("Paris")
    assert project.matches('pos(NUM) and not regex("\\$")') == rows("503")
    assert set(project.matches('like("they billed my card two times")')) <= set(rows("twice"))
    assert project.matches('like("they billed my card two times")')
    pool = project.current.indexed().pool
    words_ = pool.bag("prompt", "sentiment")
    row = int(project.current.snapshot().corpus.first_row[0])
    assert row in project.matches(Predicate("prompt", ("sentiment", words_.names[words_[0][0]])))


def test_an_unknown_template_lists_the_known(project):
    with pytest.raises(IntervalError, match="'mood'.*'sentiment'"):
        project.add_rule('prompt(mood, "bad") -> outage')
