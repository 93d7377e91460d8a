import subprocess
import sys

import pytest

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
