import gzip

import pytest

from nightdesk.core.errors import NightdeskError
from tests.importing import take, waiting, zipped

MAIL = "From: ada@gazette.example\nSubject: Alerts\n\nThis is fiction.\n"
FILES = {
    "RIS": "Provider: A library\r\n\r\nTY  - NEWS\r\nTI  - Fiction\r\nER  - \r\n",
    "WARC": gzip.compress(b"WARC/1.1\r\nWARC-Type: response\r\n\r\n<html>Fiction</html>"),
    "mbox": f"From ada@gazette.example Sat Mar 14 09:00:00 2026\n{MAIL}",
    "is mail": f"Received: by a\n for b\n{MAIL}",
    "BibTeX": "% Our list\n@article{quill2026,\n  title = {Fiction}}",
    "EndNote": "%0 Newspaper Article\n%T Fiction\n",
    "RTF": r"{\rtf1\ansi 1 of 2 DOCUMENTS}",
    "PDF": b"%PDF-1.7",
    "Nexis Uni": "Fiction\nBody\nA story.\nEnd of Document\n" * 2,
    "from Factiva": "Fiction\nDocument RIVGAZ0020120306e83500001\n" * 2,
    "Factiva in": "HD Fiction\nAN\tDocument RIVGAZ0020120306e83500001\n" * 2,
    "a news database": "<html><p>Document 1 of 2</p><p>Fiction</p><p>Document 2 of 2</p></html>",
    "a zip": zipped({"a.txt": "Fiction.", "b.txt": "More."}),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_of_many_documents_in_another_form_is_refused_by_its_name(dataset, name):
    with pytest.raises(NightdeskError, match=name):
        take(dataset, "download.txt", FILES[name])
    assert waiting(dataset) == []


def test_a_story_or_a_cell_may_quote_such_a_file(dataset):
    assert take(dataset, "a.txt", f"A leak\n\nThe message read:\n\n{MAIL}").new == 1
    assert take(dataset, "a.csv", 'text\n"Fiction\n1 of 2 DOCUMENTS\nLENGTH: 2 words"').format == (
        "table of articles"
    )
