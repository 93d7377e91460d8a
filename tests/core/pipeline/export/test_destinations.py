import io
import subprocess
import sys

import pytest

from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.export import ExportFilter, export
from nightdesk.core.pipeline.export.destinations import Clipboard, scp_line, sending
from nightdesk.core.store.published import export_log
from tests.making import article, attack, confirm

QUITS_MIDWAY = """
import os, pathlib, sys
from nightdesk.core.pipeline.export.destinations import written_whole
with written_whole(pathlib.Path(sys.argv[1]), private=True) as file:
    file.write(b"Ida Rao")
    file.flush()
    os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_desk_that_ends_during_an_export_leaves_no_part_of_it(tmp_path):
    subprocess.run([sys.executable, "-c", QUITS_MIDWAY, tmp_path / "victims.csv"], check=True)
    assert list(tmp_path.iterdir()) == []


def test_every_way_out_is_logged_with_who_what_where_and_whether_it_had_names(dataset, monkeypatch):
    monkeypatch.setenv("LOGNAME", "login")
    monkeypatch.chdir(dataset.folder)
    confirm(dataset, "ana", article(dataset), attack("Ada Quill"))
    export(dataset, "attacks-csv", "a.csv", ExportFilter(since="2026"), coder="ana")
    export(dataset, "attacks-csv", Clipboard(), with_names=True, coder="ben")
    export(dataset, "sdg", io.BytesIO(), with_names=True)
    with (dataset.folder / "redirected").open("wb") as file:
        export(dataset, "jsonl", file)
    log = export_log(dataset.store)[::-1]
    assert [(each.coder, each.where, each.with_names) for each in log] == [
        ("ana", str(dataset.folder / "a.csv"), False),
        ("ben", "the clipboard", True),
        ("login", "a stream", False),
        ("login", str(dataset.folder / "redirected"), True),
    ]
    assert log[0].description == "attacks-csv · from 2026"


def test_only_what_may_have_left_is_logged(dataset):
    def fail_midway(out):
        with (
            pytest.raises(ZeroDivisionError),
            sending(dataset, out, "a", coder="b", has_names=True),
        ):
            _ = 1 / 0

    fail_midway(dataset.folder / "out.csv")
    with (
        pytest.raises(NightdeskError, match="too much for a clipboard"),
        sending(dataset, Clipboard(), "a", coder="b", has_names=True) as file,
    ):
        file.write(b"a" * 100_000)
    assert export_log(dataset.store) == []
    fail_midway(io.BytesIO())
    assert len(export_log(dataset.store)) == 1


def test_the_scp_line_names_the_address_that_the_coder_logged_in_to(monkeypatch, tmp_path):
    monkeypatch.setenv("SSH_CONNECTION", "192.0.2.9 50000 2001:db8::7 2222")
    monkeypatch.setenv("LOGNAME", "ana")
    path = tmp_path / "my file.csv"
    assert scp_line(path) == f"scp -P 2222 'ana@[2001:db8::7]:{path}' ."
