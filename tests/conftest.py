import pytest

from foragesim.decisions.rules import RULES


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Every test works in an empty folder."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def no_browser_tabs(monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda *arguments, **options: True)


@pytest.fixture(autouse=True)
def own_rules_end_with_the_test():
    before = dict(RULES)
    yield
    RULES.clear()
    RULES.update(before)
