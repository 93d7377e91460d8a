from datetime import date

import pytest

from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.intake import markup
from nightdesk.core.pipeline.intake.news_databases import nexis_uni
from tests.importing import shown, take, waiting, zipped

LINK = "https://advance.lexis.example/api/document?id=urn:contentItem:AAAA"
TEXT = "This is fiction.\n\nNext steps\n\nWhen: March 15, 2021"
OPEN_XML = "http://schemas.openxmlformats.org"


def paragraph(text="", bold="", centred=False, mark="", linked=False):
    runs = f"<w:r><w:rPr><w:b/></w:rPr><w:t>{bold}</w:t></w:r><w:r><w:t>{text}</w:t></w:r>"
    return "".join(
        [
            "<w:p>",
            '<w:pPr><w:jc w:val="center"/></w:pPr>' * centred,
            f'<w:bookmarkStart w:name="{mark}"/>' * bool(mark),
            f'<w:hyperlink r:id="link">{runs}</w:hyperlink>' if linked else runs,
            "</w:p>",
        ]
    )


def document(title, body="Body", loaded="Load-Date", end="End of Document"):
    story = [
        paragraph(bold=body, mark="Body_1"),
        paragraph("This is fiction."),
        paragraph(bold="Next steps"),
        paragraph(" March 15, 2021", bold="When:"),
    ]
    return "".join(
        [
            paragraph(bold=title, centred=True, linked=True),
            paragraph("Riverton Gazette", centred=True),
            paragraph("12 maart 2021 vrijdag", centred=True),
            paragraph("Copyright 2021 Riverton Press"),
            paragraph("\xa0Ada Quill", bold="Byline:"),
            *(story if body else []),
            paragraph("\xa0March 13, 2021", bold=f"{loaded}:"),
            paragraph(bold=end),
        ]
    )


def word(*content, prolog=""):
    spaces = (
        f'xmlns:w="{OPEN_XML}/wordprocessingml/2006/main" '
        f'xmlns:r="{OPEN_XML}/officeDocument/2006/relationships"'
    )
    return zipped(
        {
            "word/document.xml": f"{prolog}<w:document {spaces}>{''.join(content)}</w:document>",
            "word/_rels/document.xml.rels": f'<all><one Id="link" Target="{LINK}"/></all>',
        }
    )


def article(title, text=TEXT):
    return (title, "Riverton Gazette", date(2021, 3, 12), text)


COVER = paragraph(bold="Documents (4)") + paragraph("1. Plans for March 3, 2021", linked=True)


def test_a_cover_is_passed_over_and_a_shared_link_fuses_nothing(dataset):
    titles = ("Plans for March 3, 2021", "No Headline In Original")
    content = word(COVER, *map(document, titles), document("Brief", body=""))
    imported = take(dataset, "a.docx", content)
    assert shown(dataset) == [article(titles[0]), article(""), article("Brief", None)]
    assert [each.url for each in waiting(dataset)] == [LINK, None, None]
    assert "speaks of 4 documents but holds 3" in str(imported)
    assert take(dataset, "a.docx", content).new == 0


def test_captions_and_index_terms_are_kept_beside_the_text(dataset):
    more = paragraph(bold="Graphic") + paragraph("The quay.") + paragraph(bold="Classification")
    loaded = paragraph("\xa0March 13, 2021", bold="Load-Date:")
    take(dataset, "a.docx", word(document("March").replace(loaded, more + loaded)))
    (read,) = waiting(dataset)
    assert (read.text, read.extras["graphic"], read.extras["byline"]) == (
        TEXT,
        "The quay.",
        "Ada Quill",
    )


def test_a_language_that_is_not_listed_is_read_by_its_shape(dataset):
    take(dataset, "a.docx", word(*(document(title, "Treść", "Data", "Koniec") for title in "AB")))
    assert shown(dataset) == [article("A"), article("B")]


def test_a_zip_has_a_file_for_each_article_and_any_other_is_named(dataset):
    files = {"list.docx": word(COVER), "A.DOCX": word(document("A")), "B.docx": word(document("B"))}
    imported = take(dataset, "a.zip", zipped(files | {"C.pdf": "%PDF", "__MACOSX/._B.docx": ""}))
    assert shown(dataset) == [article("A"), article("B")]
    assert "1 file in it, such as “C.pdf”" in str(imported)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (word(paragraph("Minutes of our meeting")), "not a download of articles from Nexis"),
        (word(document("&a;"), prolog='<!DOCTYPE d [<!ENTITY a "b">]>'), "declares entities"),
        (word("<w:p>"), "its XML is damaged"),
        (word("<w:p>" * 300, "</w:p>" * 300), "its XML is damaged"),
        (zipped({"a.docx": word(), "b.docx": "not a zip"}), "damaged"),
        (zipped({f"{n}.docx": word(" " * 40_000) for n in range(3)}), "unpacked, it is over"),
        (word("<w:p/>" * 1_001), "limit of 1,000 tags"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_says_why(dataset, monkeypatch, content, cause):
    monkeypatch.setattr(nexis_uni, "LARGEST_UNPACKED", 100_000)
    monkeypatch.setattr(markup, "MOST_TAGS", 1_000)
    with pytest.raises(NightdeskError, match=cause):
        take(dataset, "a.docx", content)


def test_a_sentence_that_begins_like_a_closing_field_does_not_end_the_story(dataset):
    subhead = paragraph(bold="Next steps")
    sentence = paragraph(" the marchers want theirs taught.", bold="Language:")
    take(dataset, "a.docx", word(document("March").replace(subhead, sentence)))
    text = TEXT.replace("Next steps", "Language: the marchers want theirs taught.")
    assert shown(dataset) == [article("March", text)]
