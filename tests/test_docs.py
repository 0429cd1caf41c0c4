import re
from pathlib import Path

from markdown_it import MarkdownIt

from zelda.errors import Code

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *ROOT.glob("docs/**/*.md")]


def links(page):
    """Gives each link and picture within the repository, as its file and its anchor."""
    for block in MarkdownIt("js-default").parse(page.read_text()):
        for token in block.children or []:
            target = token.attrs.get("href") or token.attrs.get("src")
            if target and "://" not in target:
                path, _, anchor = target.partition("#")
                yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """Gives the anchors that GitHub makes from the page's headings."""
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.+)", prose)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def test_the_docs_list_every_code():
    text = "".join(page.read_text() for page in PAGES)
    assert [code.value for code in Code if f"`{code}`" not in text] == []


def test_links_lead_to_a_file_and_to_a_heading_in_it():
    found = [(page, file, anchor) for page in PAGES for file, anchor in links(page)]
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page, file, anchor in found
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert found and broken == []


def test_the_readme_leads_to_every_page():
    listed = {README, *(file for file, _ in links(README))}
    assert [page.name for page in PAGES if page not in listed] == []


def test_pages_that_the_code_names_exist():
    sources = [ROOT / "Makefile", *ROOT.glob("server/**/*.py"), *ROOT.glob("tests/bench/*.py")]
    names = "|".join(page.stem for page in PAGES)
    pattern = rf"docs/(?:(?:guides|reference)/[\w-]+|{names})\.md"
    named = {name for source in sources for name in re.findall(pattern, source.read_text())}
    assert named and [name for name in named if not (ROOT / name).exists()] == []
