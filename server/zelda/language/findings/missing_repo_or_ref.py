"""Reports a `repo` or `ref` that is not there.

It only reads files, as checking starts no program.
"""

import re
from collections.abc import Iterator

from zelda.config.discovery import is_file, is_folder
from zelda.config.kinds import SUITE
from zelda.config.nearest import nearest
from zelda.errors import Code
from zelda.language.completion.refs import ref_names
from zelda.language.completion.suggestion import needs_quotes
from zelda.language.sources import Source
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Finding, replacement

# For git, a colon before any slash makes an address, unless it follows a drive's letter.
_ADDRESS = re.compile(r"[^/\\]{2,}:")
# Only git can resolve a hash, the output of `git describe`, an expression or a special ref.
_NOT_A_NAME = re.compile(r"(?:.*-g)?[0-9a-fA-F]{4,64}|.*[~^:@].*|\w*HEAD|stash|refs/.*|.*/HEAD")


def missing_repo_or_ref(source: Source, document: Document) -> Iterator[Finding]:
    if source.kind is not SUITE:
        return
    repo, ref, folder = document.get("repo"), document.get("ref"), source.project.root
    if repo and repo.value:
        if not isinstance(repo.value, str) or _ADDRESS.match(repo.value):
            return
        folder = source.project.path(repo.value)
        bare = folder.parent / f"{folder.name}.git"
        if not (is_folder(folder) or is_file(folder) or is_folder(bare)):
            remedy = f"Give a URL, or a path from the folder of {source.project.file.name}."
            message = f"there is no repository at {repo.value}"
            yield Finding(Code.CLONE_FAILED, message, remedy, repo.span, ("repo",))
        if not is_folder(folder / ".git"):
            return
    if not (ref and ref.value and isinstance(ref.value, str)) or _NOT_A_NAME.fullmatch(ref.value):
        return
    known = ref_names(folder)
    if known is not None and ref.value not in known:
        meant = nearest(ref.value, known)
        yield Finding(
            Code.REF_NOT_FOUND,
            f"the repository has no branch or tag named '{ref.value}'",
            f"Did you mean '{meant}'?" if meant else "Fetch it, or correct the name.",
            ref.span,
            ("ref",),
            "warning",
            replacement(ref.span, meant) if meant and not needs_quotes(meant) else None,
        )
