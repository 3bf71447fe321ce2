"""HTML is read as what a browser would show."""

import pytest

from interval.errors import TooLarge
from interval.text.markup import visible


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("good<br /><br />film", "good\nfilm"),
        ("<p>one\n  line</p><p>re<b>fund</b>&nbsp;me", "one line\nrefund me"),
        ("<html><head><title>t</title><style>p{}</style></head><body>hi<!-- no --></body>", "hi"),
        ("<div style='DISPLAY: none'>teaser <i hidden>x</i></div><td>a</td><td>b</td>", "a b"),
        ('see <a href="http://x.org">this</a><script>alert(1)</script>', "see this"),
        ("From: Bob <bob@example.com><br>Hi<o:p></o:p>", "From: Bob <bob@example.com>\nHi"),
        ("<b>one</b>\ntwo", "one\ntwo"),
        ("<p>use &lt;b&gt;bold&lt;/b&gt;</p>", "use <b>bold</b>"),
        ("don&#39;t &amp;amp; it #39;s AT&T; fine", "don't & it 's AT&T; fine"),
    ],
)
def test_markup_is_not_text(given, shown):
    assert visible(given) == shown


@pytest.mark.parametrize(
    "text",
    ["i <3 u, a < b > c", "How do I centre a <div>?", "List<T>  x\n", "<script>x()</script> ran"],
)
def test_lookalikes_are_text(text):
    assert visible(text) == text


def test_endless_nesting_is_refused():
    with pytest.raises(TooLarge, match="tags"):
        visible("<div>" * 30_000 + "</div>")
