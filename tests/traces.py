"""Searches a folder for a word as an outsider would, with none of the eraser's own code."""

import gzip
import io
import re
import zipfile


def traces(folder, pattern):
    """The files whose name or bytes match in any case, also inside a gzip or a zip."""
    wanted = re.compile(pattern.encode(), re.IGNORECASE)
    files = (each for each in sorted(folder.rglob("*")) if each.is_file())
    return [
        str(each.relative_to(folder))
        for each in files
        if wanted.search(bytes(each.relative_to(folder))) or _holds(each.read_bytes(), wanted)
    ]


def _holds(content, wanted):
    if content.startswith(b"\x1f\x8b"):
        return _holds(gzip.decompress(content), wanted)
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return any(
            wanted.search(name.encode()) or _holds(archive.read(name), wanted)
            for name in archive.namelist()
        )
    if content.startswith(b"\xff\xfe"):
        content = content.decode("utf-16").encode()
    return wanted.search(content) is not None
