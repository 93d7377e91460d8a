import pytest

from nightdesk.core.records import Article
from nightdesk.core.walls import UNRELATED, is_wall, sighting, wall_in, walled_among

LINK = "Ferry crews protest night shifts"
URL = "https://gazette.example/ferry-crews-protest"


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Riverton Gazette", "This site uses cookies to measure visits. Choose which to allow."),
        ("Ihre Auswahl", "Wir verwenden Cookies, um Inhalte und Anzeigen anzupassen."),
        ("Just a moment...", "This will not take long."),
        ("Gazette", "Please confirm that you are not a robot."),
        ("Sorry", "The Gazette is not available in your country."),
        ("Oops", "We can't find the page that you wanted."),
        ("Página no encontrada", "Vuelve a la portada o usa el buscador."),
        (LINK, "Please enable JavaScript to go on."),
    ],
)
def test_a_notice_is_a_wall_with_or_without_a_link(title, text):
    assert is_wall(Article(title, text))
    assert wall_in(Article(title, text), LINK, URL, is_dated=True)


@pytest.mark.parametrize("text", ["Tarkistamme yhteytesi.", "しばらくお待ちください。"])
def test_a_notice_in_words_that_nobody_listed_is_told_by_its_link(text):
    assert wall_in(Article("…", text), LINK, URL, is_dated=False) == UNRELATED


def test_a_notice_above_the_latest_news_is_still_a_wall():
    page = Article("Page not found", "Try these.\n\nThe pie contest is off, the mayor said.")
    assert wall_in(page, LINK, URL, is_dated=False) == "a “not found” page"


@pytest.mark.parametrize(
    ("title", "text", "link"),
    [
        ("In brief", "Ferry crews walked out at noon.", LINK),
        ("All at sea", "Sailors will not work after dark, their union said.", LINK),
        ("404", "Deckhands held up signs reading “page not found” on Monday.", LINK),
        ("Access denied", "Wheelchair users blocked the pier, police said.", LINK),
        (
            "Scouts",
            "Scouts protest a ban on using cookies as prizes.",
            "Scouts protest cookies ban",
        ),
        ("Забастовка", "Экипажи паромов отказались работать ночью.", ""),
        ("船員が抗議", "フェリーの船員が夜勤に抗議した。", "船員が夜勤に抗議"),
    ],
)
def test_a_short_story_or_one_with_an_odd_title_is_no_wall(title, text, link):
    assert wall_in(Article(title, text), link, URL, is_dated=False) is None


def seen(link, title, text="Deckhands will not sail after dark, their union said."):
    return sighting(Article(title, text), link, "https://gazette.example/7", is_dated=True)


def test_one_text_for_two_stories_is_a_wall_even_under_their_titles():
    both = [
        seen(link, link, "Hetkinen, tarkistamme yhteytesi.")
        for link in (LINK, "Tenants rally against rents")
    ]
    assert walled_among(both) == both


def test_one_story_under_two_addresses_and_two_titles_is_no_wall():
    assert not walled_among([seen(LINK, LINK), seen("Harbour rally: what we know", LINK)])


def test_a_story_that_stands_in_for_missing_ones_keeps_its_own_link():
    own, *others = (
        seen(link, "Dark waters")
        for link in ("Deckhands will not sail", "Tenants rally for repairs", "Pupils march")
    )
    assert walled_among([own, *others]) == others
