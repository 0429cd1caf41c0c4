"""Turns the mentions in an instruction file into imports, and says why one does not load."""

import posixpath
import re
from collections.abc import Callable, Iterator

from zelda.agents.claude_code.loading.markdown import BOM, Mention, read_markdown
from zelda.setup.reading import Fault, Import

MOST_HOPS = 4

# Claude Code imports a file with one of these endings, or with none.
_TEXT_ENDINGS = frozenset(
    """
    md txt text json yaml yml toml xml csv html htm css scss sass less js ts tsx jsx mjs cjs mts
    cts py pyi pyw rb erb rake go rs java kt kts scala c cpp cc cxx h hpp hxx cs swift sh bash zsh
    fish ps1 bat cmd env ini cfg conf config properties sql graphql gql proto vue svelte astro ejs
    hbs pug jade php pl pm lua r dart ex exs erl hrl clj cljs cljc edn hs lhs elm ml mli f f90 f95
    for cmake make makefile gradle sbt rst adoc asciidoc org tex latex lock log diff patch
    """.split()  # noqa: SIM905
)
_FIRST_CHARACTER = re.compile(r"[a-zA-Z0-9._-]")
# Punctuation is forgiven after a Markdown file's name, and after no other.
_PUNCTUATION = re.compile(r"(?i)(?<=\.md)[.,:;!?)\]}]+$")
_FILE_NAME = re.compile(r"(?:[\w./-]|\\ )*\.[A-Za-z][A-Za-z0-9]*")
_REST_OF_NAME = re.compile(r"(?: [\w()&+/-]+){1,6}?\.[A-Za-z]\w*")
_PLACEHOLDER = re.compile(r"[*<>{}$…]|\.\.\.|(?:^|/)path/to/")


def imports_in(file: str, text: str) -> Iterator[Import]:
    for mention in read_markdown(text).mentions:
        written = _path_in(mention)
        if mention.follows_space and _FIRST_CHARACTER.match(written) and _is_text(written):
            yield Import(_resolve(file, written), _span(mention, written))


def import_faults(
    file: str, text: str, exists: Callable[[str], bool], show: Callable[[str], str]
) -> Iterator[Fault]:
    """Yields a fault for each mention that surely means a file, and loads none."""
    loading = {one.span.start for one in imports_in(file, text) if exists(one.target)}
    for mention in read_markdown(text).mentions:
        personal = mention.written.startswith(("~", "/"))
        if personal or not mention.in_prose or mention.start in loading:
            continue
        if fault := _fault(file, text.removeprefix(BOM), mention, exists, show):
            yield fault


def _fault(
    file: str,
    text: str,
    mention: Mention,
    exists: Callable[[str], bool],
    show: Callable[[str], str],
) -> Fault | None:
    written = _path_in(mention)
    name = found[0] if (found := _FILE_NAME.match(written)) else written.rstrip(".,:;!?)")
    target, span = _resolve(file, name), _span(mention, name)
    if name and exists(target):
        start = f"names {show(target)} with @, but Claude Code"
        if not _is_text(name):
            ending = posixpath.splitext(name)[1]
            said = f"{start} imports no {ending} file. Copy the text into a .md file."
            return Fault(file, "import-not-text", said, span, target)
        if not mention.follows_space:
            said = f"{start} sees an import only after a space. Put one before the @."
            whole = range(span.start - 1, span.stop)
            return Fault(file, "import-punctuation", said, whole, target, f" @{name} ")
        if not _FIRST_CHARACTER.match(name):
            said = f"{start} takes no path that starts with '{name[0]}'. Write @./{name}."
            return Fault(file, "import-punctuation", said, span, target, f"./{name}")
        said = f"{start} takes '{written[len(name) :]}' as part of the path. Put a space before it."
        return Fault(file, "import-punctuation", said, span, target, f"{name} ")
    if not mention.follows_space:
        return None
    if rest := _REST_OF_NAME.match(text, mention.start + len(mention.written)):
        whole_name = mention.written + rest[0]
        if exists(meant := _resolve(file, whole_name)):
            mended = whole_name.replace("\\ ", " ").replace(" ", "\\ ")
            said = f"names {show(meant)} with @, but a space ends an import. Write @{mended}."
            span = _span(mention, whole_name)
            return Fault(file, "import-cut-by-space", said, span, meant, mended)
    # Without a file's ending, it is more likely a handle, a package or a decorator.
    is_file_name = found and _is_text(name) and posixpath.splitext(name)[1]
    goes_on = written[len(name) :].startswith(("(", "/"))
    if is_file_name and not goes_on and not _PLACEHOLDER.search(written):
        said = f"imports {show(target)}, which is not in the agent's copy."
        return Fault(file, "import-missing", said, span, target)
    return None


def _path_in(mention: Mention) -> str:
    return _PUNCTUATION.sub("", mention.written.partition("#")[0])


def _span(mention: Mention, written: str) -> range:
    return range(mention.start, mention.start + len(written))


def _resolve(file: str, written: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), written.replace("\\ ", " ")))


def _is_text(written: str) -> bool:
    ending = posixpath.splitext(written.rstrip("/"))[1]
    return not ending or ending[1:].lower() in _TEXT_ENDINGS
