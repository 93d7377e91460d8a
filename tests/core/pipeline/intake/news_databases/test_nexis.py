import textwrap
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightdesk.core.pipeline.intake.news_databases import nexis
from tests.importing import read, shown, take

DAY = date(2010, 3, 12)
STORY = [
    "This is fiction. About 200 ferry workers walked off the quay in Riverton on Thursday and "
    "marched to the harbour office, where they asked for shorter shifts.",
    "The harbour master said that she would meet them on Monday.",
]
TEXT = "\n\n".join(STORY)
WHOLE = ("Ferry workers march", "Riverton Gazette", DAY, TEXT)


def document(
    counter="1 of 1 DOCUMENT",
    masthead=("Riverton Gazette", "March 12, 2010 Friday\nLate Edition"),
    head=("Ferry workers march", "BYLINE: Ada Quill", "LENGTH: 38 words"),
    body=STORY,
    tail=("LOAD-DATE: March 13, 2010", "LANGUAGE: ENGLISH"),
):
    def centred(block):
        return "\n".join(line.center(80).rstrip() for line in block.split("\n"))

    wrapped = [textwrap.fill(block, 80) for block in (*head, *body, *tail)]
    notice = centred("Copyright 2010 Riverton Press\nAll Rights Reserved")
    return "\n\n".join([*map(centred, (counter, *masthead)), *wrapped, notice, ""])


@pytest.mark.parametrize(
    ("counter", "day", "byline", "length", "loaded"),
    [
        (
            "FOCUS - 1 of 1 DOCUMENTS",
            "March 12, 2010 Friday 9:20 PM EST",
            "BYLINE",
            "LENGTH",
            "LOAD-DATE",
        ),
        ("Dokument 1 von 1", "Freitag 12. März 2010", "AUTOR", "LÄNGE", "UPDATE"),
        ("Document 1 de 1", "Vendredi 12 mars 2010", "RUBRIQUE", "LONGUEUR", "DATE-CHARGEMENT"),
        ("1 de 1 DOCUMENTOS", "12 de marzo de 2010", "SECCIÓN", "LONGITUD", "FECHA-CARGA"),
        ("1 van 1 DOCUMENTEN", "12 maart 2010 vrijdag", "SECTION", "LENGTH", "LOAD-DATE"),
        ("Documento 1 di 1", "venerdì 12 marzo 2010", "NOT-LISTED", "NOR-THIS", "NOR-THAT"),
        ("Documento 1 de 1", "12 de Março de 2010", "AUTORIA", "TAMANHO", "DATA DE CARGA"),
    ],
)
def test_any_language_of_the_interface_is_read(dataset, counter, day, byline, length, loaded):
    head = ("Ferry workers march", f"{byline}: Ada Quill", f"{length}: 1.038 Wörter")
    tail = (f"{loaded}: 13. März 2010", "TIPO: Zeitung")
    imported = take(
        dataset, "a.txt", document(counter, ("Riverton Gazette", day), head, STORY, tail)
    )
    assert (imported.format, imported.notes, shown(dataset)) == ("Nexis text", (), [WHOLE])


@pytest.mark.parametrize(
    "content",
    [
        document().replace("\n", "\r\n").encode("utf-16"),
        "\n".join(map(str.strip, document().split("\n"))),
        document().replace("Quill\n\n", "Quill\n"),
        document(tail=()),
        document(
            tail=(
                "URL: http://gazette.example",
                "GRAPHIC: The quay.",
                "A ferry.",
                "LOAD-DATE: March 13, 2010",
            )
        ),
        document(
            head=(
                "Ferry workers march",
                "LENGTH: 38 words",
                "DATELINE: RIVERTON",
                "HIGHLIGHT: Shifts",
            )
        ),
        document(head=("Ferry workers march",)),
        document(body=[*STORY, "© 2010 Riverton Press"]),
        document(
            masthead=("Copyright 2010 Riverton Press\nRiverton Gazette", "March 12, 2010, Friday"),
            head=("SECTION: News", "LENGTH: 38 words", "HEADLINE: Ferry workers march", "BODY:"),
        ),
        document().replace("shifts.\n\n", "shifts.\n   "),
    ],
    ids=range(10),
)
def test_each_layout_gives_the_same_article(dataset, content):
    take(dataset, "a.txt", content)
    assert shown(dataset) == [WHOLE]


def test_words_that_only_look_like_labels_stay_in_the_story(dataset):
    body = ["RIVERTON: Fiction.", "WHEN: March 15, 2010", "UPDATE: They met.", "QUILL: Thank you."]
    take(dataset, "a.txt", document(head=("EXCLUSIVE: 20 held", "LENGTH: 9 words"), body=body))
    assert shown(dataset) == [("EXCLUSIVE: 20 held", "Riverton Gazette", DAY, "\n\n".join(body))]


def test_a_missing_part_is_left_empty(dataset):
    spring = ("Riverton Gazette", "Spring 2010")
    documents = [document(head=("LENGTH: 38 words",)), document(body=()), document(masthead=spring)]
    take(dataset, "a.txt", "".join(documents))
    assert shown(dataset) == [("", *WHOLE[1:]), (*WHOLE[:3], None), (*WHOLE[:2], None, TEXT)]


def test_a_highlight_stands_in_for_a_missing_body(dataset):
    head = ("March", "LENGTH: 0 words", "HIGHLIGHT: Fiction.")
    (article,) = read(dataset, "a.txt", document(head=head, body=()))
    assert (article.text, article.partial) == ("Fiction.", True)


def test_one_story_in_two_papers_or_editions_is_two_articles_however_often_it_is_imported(dataset):
    site = ("URL: http://gazette.example", "LOAD-DATE: March 13, 2010")
    mastheads = [
        (paper, f"March 12, 2010\n{edition}") for paper in "AB" for edition in ("Early", "Late")
    ]
    documents = [document(masthead=masthead, tail=site) for masthead in mastheads]
    first = take(dataset, "a.txt", "".join(documents))
    again = take(dataset, "b.txt", "".join(reversed(documents)).replace("1 of 1", "7 of 9"))
    assert (first.new, again.new, again.known) == (4, 0, 4)


@pytest.mark.parametrize(
    ("cover", "said"),
    [
        ("", "It speaks of 1,200 documents but holds 1"),
        ("Download Request: Tagged Documents: 1-2, 9\nTime Of Request: 16:51:31\n\n", "of 3 doc"),
        ("Download Request: Current Document: 7\n\nTerms: ferry\n\n", None),
    ],
)
def test_fewer_documents_than_the_file_speaks_of_are_pointed_out(dataset, cover, said):
    imported = take(dataset, "a.txt", cover + document("7 of 1,200 DOCUMENTS"))
    assert said in str(imported) if said else not imported.notes
    assert (shown(dataset), imported.failed) == ([WHOLE], False)


def test_html_is_read_to_its_end_though_its_page_breaks_are_never_closed(dataset):
    def page(number):
        top = (f"{number} of 300 DOCUMENTS", "Riverton Gazette", "<b>March</b> 12, 2010<BR>Final")
        rest = (
            f"Ferry<BR>{number}",
            "<b>LENGTH: </b>38 words",
            "<P>".join(STORY),
            "LANGUAGE: ENGLISH",
        )
        divs = [f"<DIV><P CLASS=c1>{line}</DIV>" for line in top]
        return "".join([*divs, *(f"<DIV><P>{line}</DIV>" for line in rest), "<DIV CLASS=c9>"])

    style = "<HTML><STYLE><!-- .c1 { text-align: center; } --></STYLE><BODY>"
    take(dataset, "a.html", style + "".join(map(page, range(300))))
    assert shown(dataset) == [(f"Ferry {number}", *WHOLE[1:]) for number in range(300)]


WORDS = st.sampled_from(["ferry", "Quay", "said.", "anti-strike", "“No,”", "200", "harbourside"])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=60).map(" ".join), min_size=1, max_size=5))
def test_wrapped_paragraphs_come_back_whole(paragraphs):
    (found,) = nexis.read_text(document(body=paragraphs)).documents
    assert found.paragraphs == paragraphs


@given(st.lists(st.sampled_from(document().split("\n")), max_size=40))
def test_lines_in_any_order_give_a_document_for_each_counter(lines):
    found = nexis.read_text("\n\n".join(lines)).documents
    assert len(found) == sum("DOCUMENT" in line for line in lines)


def test_a_line_of_a_story_that_looks_like_a_counter_does_not_split_it(dataset):
    body = [STORY[0], "3 of 12 documents", *[STORY[1]] * 4]
    joined = document("1 of 7 DOCUMENTS", head=("Another download", "LENGTH: 38 words"))
    take(
        dataset,
        "a.txt",
        document("1 of 2 DOCUMENTS", body=body) + document("2 of 2 DOCUMENTS") + joined,
    )
    assert [text for *_, text in shown(dataset)] == ["\n\n".join(body), TEXT, TEXT]


def test_a_long_list_of_contents_may_come_first(dataset):
    entry = "{}. Riverton Gazette, March 12, 2010 Friday, 38 words, Ferry workers march"
    contents = "\n\n".join(textwrap.fill(entry.format(n) * 4, 80) for n in range(1, 501))
    take(dataset, "a.txt", f"Download Request: All Documents: 1-1\n\n{contents}\n\n{document()}")
    assert shown(dataset) == [WHOLE]
