"""Works out what a suite's hidden tests need, from the solution and the starting code."""

import asyncio
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

from zelda.config.paths_of_tests import belongs_with_tests
from zelda.language.fairness.changes import ChangedFile, words_in
from zelda.language.fairness.names import changed_signatures, new_files, new_names, shared_names
from zelda.language.fairness.needs import Need, Needs
from zelda.language.fairness.prompt import token_runs
from zelda.language.fairness.texts import new_titles, shared_texts
from zelda.workspace.patch import read_patch

_WHOLE_FILES = 1_000_000


class Repository(Protocol):
    """Both a user's `Checkout` and Zelda's own `Store` are such a repository."""

    async def diff(self, old: str, new: str, context: int) -> bytes: ...

    async def lines_with(self, tree: str, texts: Collection[str]) -> str: ...


async def find_needs(
    repository: Repository, start: str, solved: str, hidden: Collection[str]
) -> Needs:
    """`start` and `solved` are commits or trees, and `hidden` has paths in the repository."""
    files = [
        ChangedFile(one) for one in read_patch(await repository.diff(start, solved, _WHOLE_FILES))
    ]
    tests = [file for file in files if file.path in hidden]
    code = [f for f in files if f.is_source and not (f.path in hidden or _is_aside(f.path))]
    names, texts = await asyncio.to_thread(
        lambda: (shared_names(code, tests), shared_texts(code, tests))
    )
    seen = await repository.lines_with(start, {*names, *texts})
    known = names & set(re.findall(r"\w+", seen))
    interface = [*new_files(code, tests), *new_names(code, names, known)]
    interface += changed_signatures(code, tests)
    named, seen = {need.subject for need in interface}, seen.lower()
    interface += [
        Need(kind="text", subject=text, terms=[text], line=f"the text `{text}`")
        for text in texts
        if text not in named and not re.search(rf"(?<!\w){re.escape(text.lower())}(?!\w)", seen)
    ]
    fix = sorted(set(_fix(code, tests, interface)))
    return Needs(interface=interface, new_tests=new_titles(tests), fix=fix)


def _is_aside(path: str) -> bool:
    """Benchmarks share their samples with the tests, and no test depends on them."""
    return belongs_with_tests(path) or bool(
        re.search(r"(?<![a-z])bench(?:marks?|es)?(?![a-z])", path)
    )


def _fix(
    code: Sequence[ChangedFile], tests: Sequence[ChangedFile], interface: Sequence[Need]
) -> Iterator[str]:
    """Yields what only the solution's code has. What the tests have too, a prompt may need."""
    open_lines = [line for file in code for line in file.before]
    open_lines += [line for file in tests for line in file.after]
    open_texts = [*(line.text for line in open_lines), *(need.line for need in interface)]
    open_runs = {run for text in set(open_texts) for run, _ in token_runs(text)}
    open_runs |= words_in(open_lines)
    open_runs |= {word for need in interface for word in re.findall(r"\w+", need.line)}
    for line in (line for file in code for line in file.added if line.code.strip(' \t",')):
        called = set(re.findall(r"(\w+)\(", line.code))
        code_only = line.text if line.strings else line.code
        for run, _ in token_runs(code_only):
            if run not in open_runs and (" " in run or run in called):
                yield run
