import pytest

import finspacy


@pytest.fixture
def empty(tmp_path):
    with finspacy.EvidenceStore(tmp_path / "store.db", create=True) as store:
        yield store


@pytest.fixture
def add(nlp, empty):
    """Analyses a text and stores it."""
    return lambda text, **details: empty.add(nlp(finspacy.make_doc(nlp, text, **details)))
