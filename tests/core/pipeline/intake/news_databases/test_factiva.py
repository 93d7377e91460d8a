from datetime import date

import pytest

from nightdesk.core.errors import NightdeskError
from tests.importing import shown, take

NUMBER = "RIVGAZ0020120306e83500001"
WHOLE = (
    "Ferry workers march",
    "Riverton Gazette",
    date(2012, 3, 5),
    "Fiction & more.\n\nThey met.",
)
LEAD, REST = (
    f'<p class="articleParagraph dearticleParagraph">{text}</p>'
    for text in ("<b>Fiction</b> &amp;\nmore.", "They met.")
)
ROWS = {"SE": "Lokales", "HD": WHOLE[0], "PD": "5 März 2012", "SN": WHOLE[1], "LP": LEAD}
ROWS |= {"TD": REST, "NS": "gcat : News", "AN": f"Dokument {NUMBER}"}
CODED = "<table>{}</table>".format(
    "".join(
        f'<tr><td class="index"><b>{k}</b>&nbsp;</td><td>{v}</td></tr>' for k, v in ROWS.items()
    )
)
HEADLINE = '<div id="hd"><span class="deHeadline">Ferry <b>workers</b> march</span></div>'
DISPLAYED = f"""<p><img src="logo.gif"></p><div>Lokales</div>{HEADLINE}
<div class="author">Ada Quill</div><div>1,204 Wörter</div><div>5 März 2012</div><div>15:32</div>
<div>Riverton Gazette</div><div>RIVGAZ</div><div>(c) 2012</div>{LEAD}{REST}
<p class="articleParagraph"></p><p>Riverton Press</p><p>Dokument {NUMBER}</p>"""
XML = f"""<?xml version="1.0" encoding="utf-16"?><PPSResponse xmlns="urn:example">
<ppsarticleResultSet count="2"><ppsarticle><article><accessionNo>{NUMBER}</accessionNo>
<headline><paragraph>Ferry <hlt>workers</hlt> march</paragraph></headline>
<tailParagraphs><paragraph>They
 met.</paragraph></tailParagraphs><leadParagraph><paragraph>Fiction &amp; more.</paragraph>
</leadParagraph><publicationDate><date>2012-03-05</date></publicationDate>
<sourceName>Riverton Gazette</sourceName></article></ppsarticle>
</ppsarticleResultSet></PPSResponse>"""


def page(*articles):
    divs = (
        f'<div class="article"><div class="article deArticle">{a}</div></div>' for a in articles
    )
    return f"<html><h1>Factiva</h1>{''.join(divs)}<p>Search summary</p></html>"


def test_each_form_gives_the_same_article(dataset):
    forms = {"a.html": page(CODED), "b.htm": page(DISPLAYED), "c.xml": XML}
    assert [take(dataset, name, content).new for name, content in forms.items()] == [1, 0, 0]


@pytest.mark.parametrize("content", [page(CODED), page(DISPLAYED), XML], ids=range(3))
def test_only_the_story_is_its_text(dataset, content):
    take(dataset, "download", content)
    assert shown(dataset) == [WHOLE]


def test_a_document_may_lack_its_headline_or_its_text(dataset):
    take(
        dataset, "a.html", page(DISPLAYED.replace(HEADLINE, ""), DISPLAYED.replace(LEAD + REST, ""))
    )
    assert shown(dataset) == [("", *WHOLE[1:]), (*WHOLE[:3], None)]


def test_a_wires_preformatted_lines_are_unwrapped(dataset):
    wrapped = "This is fiction, in which the ferry workers of the harbour at\nRiverton\nmarched."
    take(dataset, "a.html", page(DISPLAYED.replace(REST, f"<pre>{wrapped}\n\nThey met.</pre>")))
    assert shown(dataset)[0][3].split("\n\n")[1:] == [wrapped.replace("\n", " "), "They met."]


def test_xml_states_its_count(dataset):
    assert "speaks of 2 documents but holds 1" in str(take(dataset, "a.xml", XML))


def test_entities_are_never_expanded(dataset):
    (dataset.folder / "notes.txt").write_text("private")
    declared = f'?><!DOCTYPE a [<!ENTITY a SYSTEM "{dataset.folder}/notes.txt">]>'
    with pytest.raises(NightdeskError, match="declares entities"):
        take(dataset, "a.xml", XML.replace("?>", declared).replace("Fiction", "&a;"))
