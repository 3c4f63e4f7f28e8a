import pytest

import finspacy


@pytest.fixture(scope="session")
def nlp():
    return finspacy.load("ja")


@pytest.fixture(scope="session")
def nlp_en():
    return finspacy.load("en")
