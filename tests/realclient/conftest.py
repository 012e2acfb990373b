import pytest


@pytest.fixture(autouse=True)
def installed(box, host):
    box.zenify("install")
