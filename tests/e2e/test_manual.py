"""The Markdown pages: their links lead somewhere, and each can be reached from the README."""

import pytest

from harness.markdown import dead_links, links
from harness.paths import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_anchors_resolve(page):
    assert dead_links(page) == []


def test_every_page_can_be_reached_from_the_readme():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        page = waiting.pop()
        if page in PAGES and page not in reached:
            reached.add(page)
            waiting += [target for target, _ in links(page)]
    assert len(reached) > 20 and {page for page in PAGES if page.parent != ROOT} - reached == set()
