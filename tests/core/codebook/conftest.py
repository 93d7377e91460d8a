import pytest

from nightdesk.core.codebook import load_codebooks


@pytest.fixture
def protests():
    return load_codebooks()["protests"]


@pytest.fixture
def attacks():
    return load_codebooks()["attacks"]


@pytest.fixture
def edited(tmp_path):
    """The codebook that a team gets by saving this text beside its database."""

    def load(name, text):
        (tmp_path / "codebooks").mkdir(exist_ok=True)
        data = text if isinstance(text, bytes) else text.encode()
        (tmp_path / "codebooks" / f"{name}.toml").write_bytes(data)
        return load_codebooks(tmp_path)[name.lower()]

    return load
