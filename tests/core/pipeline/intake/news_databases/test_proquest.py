from datetime import date

import pytest

from tests.importing import read, shown, take, waiting

RULE = "_" * 60
TEXT = "This is fiction.\nFerry workers marched.\n\nQuill: Will you go on?"
WHOLE = ("Riverton: a march", "Riverton Gazette", date(2024, 3, 5), TEXT.replace(".\nF", ".\n\nF"))
ENGLISH = ("Full text", "Subject", "Title", "Publication title", "Publication date")


def document(number=1, labels=ENGLISH, day="Mar 5, 2024", text=TEXT, abstract="None available."):
    link = f"https://proxy.example/login?url=https://archive.example/docview/{number}?account=1"
    values = (text, "Ferries", WHOLE[0], "Riverton Gazette; Riverton, Ohio", day)
    fields = [f"{label}: {value}" for label, value in zip(labels, values, strict=True)]
    top = [RULE, f"Document {number} of 2", WHOLE[0], link, f"Abstract: {abstract}"]
    return "\n\n".join(
        [*top, *fields, f"ProQuest document ID: {number}", "Updated: 2024-04-01", ""]
    )


def download(*documents):
    cover = f"{RULE}\n\nReport Information from ProQuest\n\n{RULE}\n\nContents\n\n1. A march\n\n"
    return f"{cover}{''.join(documents)}{RULE}\n\nDatabase copyright © 2024 ProQuest LLC."


@pytest.mark.parametrize(
    "content",
    [
        document(),
        document(day="Mar 5-Mar 11, 2024", text=f"{TEXT}\nCAPTION: The quay.\n\nCredit: Ada Quill"),
        document(1, ("Volltext", "Thema", "Titel", "Titel der Publikation", "Publikationsdatum")),
        document(1, ("Texte intégral\xa0", "Sujet", "Titre", "Revue", "Parution"), "5 mars 2024"),
        document(text=TEXT.replace("\n\n", f"\n\n{RULE}\n\n")),
        document().replace("Document 1 of 2\n", ""),
    ],
    ids=range(6),
)
def test_each_layout_gives_the_same_article(dataset, content):
    take(dataset, "a.txt", download(content).replace("\n", "\r\n"))
    assert shown(dataset) == [WHOLE]


def test_a_language_that_is_not_listed_is_read_by_its_shape(dataset):
    labels = ("Pełny tekst", "Temat", "Tytuł", "Tytuł publikacji", "Data publikacji")
    take(dataset, "a.txt", download(document(1, labels, text="This is fiction.\nThey met.")))
    assert shown(dataset) == [(*WHOLE[:3], "This is fiction.\n\nThey met.")]


def test_an_abstract_is_a_partial_text(dataset):
    documents = [document(1, text="Not available.", abstract="Fiction."), document(2, text="")]
    articles = read(dataset, "a.txt", download(*documents))
    assert [(a.text, a.partial) for a in articles] == [("Fiction.", True), (None, False)]


def test_the_list_of_results_and_the_full_texts_are_the_same_articles(dataset):
    link = "https://proxy.example/login?url=https://archive.example/docview/1?account=1"
    header = "Title,Abstract,StoreId,pubdate,pubtitle,publisher,DocumentURL"
    take(dataset, "a.csv", f'{header}\n{WHOLE[0]},,1,"Mar 5, 2024",Riverton Gazette,Press,{link}')
    assert shown(dataset) == [(*WHOLE[:3], None)]
    imported = take(dataset, "a.txt", download(document()))
    assert (shown(dataset), imported.filled) == ([WHOLE], 1)
    assert "speaks of 2 documents but holds 1" in str(imported)


def test_a_link_to_the_search_is_no_articles_address(dataset):
    content = download(document(1), document(2)).replace("/docview/", "/results#")
    assert take(dataset, "a.txt", content).new == 2
    assert [article.url for article in waiting(dataset)] == [None, None]
