import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.urls import canonical_url


@given(
    st.sampled_from(["http://", "https://", "https://www.", "http://www.www."]),
    st.text("aw.-8:A", max_size=6),
    st.text("a/.%,_-é ", max_size=8),
)
def test_an_address_is_the_same_article_with_or_without_tracking(start, host, path):
    url = f"{start}{host}/{path}".strip()
    assert canonical_url(url) == canonical_url(f"{url}?utm_source=feed")


def test_a_link_is_one_article_however_it_was_written():
    assert canonical_url("http://WWW.Gazette.example:80/a/?utm_source=x&b=2&a=1#top") == (
        canonical_url("https://gazette.example/a?a=1&b=2")
    )
    assert canonical_url("https://g.example/a?id=1") != canonical_url("https://g.example/a?id=2")


def test_an_address_is_one_article_however_its_letters_are_escaped():
    spellings = ["café~?q=é", "caf%c3%a9%7e?q=%c3%a9", "%63af%C3%A9~/?q=%C3%A9"]
    keys = {canonical_url(f"https://g.example/{each}") for each in spellings}
    assert keys == {"https://g.example/caf%C3%A9~?q=%C3%A9"}
    assert canonical_url("https://g.example/a%2fb") == "https://g.example/a%2Fb"


@pytest.mark.parametrize("query", ["print", "id=/2018/7", "from=home:top", "q=a+b", "q=a%20b"])
def test_a_query_keeps_the_spelling_that_stored_keys_have(query):
    assert canonical_url(f"http://g.example/a/?{query}") == f"https://g.example/a?{query}"
