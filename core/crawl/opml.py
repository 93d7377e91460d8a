"""OPML, in which feed readers export their subscriptions."""

from pathlib import Path

from lxml import etree

from nightdesk.core.crawl.sources import Outlet
from nightdesk.core.errors import NightdeskError


def read_opml(content: str, path: Path) -> list[tuple[str, Outlet]]:
    """Each subscription, in any folder, with its line. A feed is preferred to its site."""
    parser = etree.XMLParser(resolve_entities=False, encoding="utf-8")
    try:
        root = etree.fromstring(content.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise NightdeskError(f"{path} is not valid OPML: {error.msg}. Export it again.") from None
    outlets = []
    for outline in root.iter("{*}outline"):
        given = {name.lower(): value for name, value in outline.items()}
        if url := given.get("xmlurl") or given.get("htmlurl") or given.get("url"):
            town = given.get("town") or given.get("location")
            outlets.append((f"line {outline.sourceline}", Outlet(url, town)))
    return outlets
