from nightdesk.core.desk.opening import Opened
from nightdesk.core.records import Article
from nightdesk.core.suggest.model import blank
from nightdesk.tui.panes.heading import heading


def test_the_heading_says_once_why_the_model_could_not_read_an_article():
    unread = {name: blank(name, "default", "not in English") for name in ("protests", "attacks")}
    lines = heading(Opened(Article("Marcha", "Ficción."), suggestions=unread), 120)
    assert str(lines).count("cannot read this article (not in English)") == 1
