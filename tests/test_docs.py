import re
from pathlib import Path

from zelda.errors import Code

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def test_the_docs_list_every_code():
    text = "".join(page.read_text() for page in PAGES)
    assert [code.value for code in Code if f"`{code}`" not in text] == []


def test_links_between_pages_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links and [link for link in links if not link.exists()] == []
