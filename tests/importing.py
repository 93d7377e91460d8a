"""Importing a file that a test has just made up."""

import io
import json
import zipfile

from nightdesk.core.formats.files import InputFile
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.pipeline.intake.recognition import recognise
from nightdesk.core.store.articles import get_articles
from nightdesk.core.store.queue import waiting_ids


def take(dataset, name, content, **options):
    path = dataset.folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_file(dataset, path, "ana", **options)


def read(dataset, name, content):
    """The articles as the reader gives them, before they are stored."""
    path = dataset.folder / name
    path.write_bytes(content.encode())
    reading = recognise(InputFile(path), dataset.all_codebooks, None, ())
    return [entry.article for entry in reading.entries]


def lines(*records):
    return "\n".join(map(json.dumps, records))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def waiting(dataset):
    return get_articles(dataset.store, waiting_ids(dataset.store))


def shown(dataset):
    """What a coder sees of each waiting article."""
    return [(a.title, a.outlet, a.published, a.text) for a in waiting(dataset)]
