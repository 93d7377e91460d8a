import pytest

from nightdesk.core.suggest.mentions.sizes import find_sizes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("More than 1,500 people came.", [("More than 1,500", 1500)]),
        ("Tens of thousands marched.", [("Tens of thousands", 10_000)]),
        ("A couple hundred met a dozen.", [("A couple hundred", 200), ("a dozen", 10)]),
        ("Police counted 60 to 75 marchers.", [("60 to 75", 60)]),
        ("At least 1.5 million marched.", [("At least 1.5 million", 1_500_000)]),
        ("On March 3, 2019 at 5 p.m. it cost $40, up 12 percent in two years.", []),
    ],
)
def test_amounts_that_could_count_people_are_found_with_their_words(read, text, expected):
    found = find_sizes(read(text))
    assert [(text[m.span.start : m.span.end], m.size.number) for m in found] == expected
