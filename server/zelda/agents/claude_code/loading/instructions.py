"""Works out which instruction files and rules Claude Code loads, and follows their imports."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from zelda.agents.claude_code.loading.front_matter import front_matter
from zelda.agents.claude_code.loading.globs import glob_faults, globs_in, on_reading
from zelda.agents.claude_code.loading.imports import MOST_HOPS, import_faults, imports_in
from zelda.agents.claude_code.loading.markdown import sent_text
from zelda.setup.files import SetUp
from zelda.setup.reading import AT_START, Fault, Import, Reach, Reading

_MEMORY = re.compile(r"(?:(.*?)/)??(?:\.claude/)?(CLAUDE|AGENTS)\.md")
_RULE = re.compile(r"(?:(.*?)/)??\.claude/rules/.+\.md")
_SAMPLES = re.compile(r"(?:^|/)_*(?:assets|templates?|fixtures|testdata|vendor)_*/")
_LARGEST_FILE = 4 << 20
_SOONEST_FIRST = ("start", "later", "asked", "never")
_MISSPELLED = ("claude.md", "Claude.md", "CLAUDE.MD")


def read_instructions(
    setup: SetUp, names: Mapping[str, str], settings: Mapping[str, Any]
) -> Reading:
    """`names` gives the file behind each name that Claude Code may look for."""
    walk = _Walk(setup, settings)
    entries = sorted(_entries(names), key=lambda entry: entry[0].count("/") + bool(entry[0]))
    chain = setup.scope.chain
    with_claude_md = {
        folder
        for folder, kind, name in entries
        if kind == "CLAUDE" and not walk.excludes(name) and sent_text(setup.saved_text(names[name]))
    }
    passed_over = []
    # What loads at the start comes first, because Claude Code follows each file's imports once.
    for folder, kind, name in sorted(entries, key=lambda entry: entry[0] not in chain):
        if kind == "AGENTS" and not with_claude_md.isdisjoint([folder, *chain]):
            passed_over.append(names[name])
        else:
            walk.follow(name, folder, is_rule=kind == "rule")
    for file in passed_over:
        walk.pass_over(file)
    for folder in set(chain) - with_claude_md:
        walk.look_for_misspelled(folder)
    return walk.reading()


def _entries(names: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Yields the folder, kind and name of each, in the order that Claude Code has in a folder."""
    memories = [(found, name) for name in names if (found := _MEMORY.fullmatch(name))]
    memories.sort(key=lambda one: ".claude/" in one[1])
    rules = {name: found for name in sorted(names) if (found := _RULE.fullmatch(name))}
    for kind in ("CLAUDE", "rule", "AGENTS"):
        if kind == "rule":
            yield from ((found[1] or "", kind, name) for name, found in rules.items())
        for found, name in memories:
            if found[2] == kind and name not in rules:
                yield found[1] or "", kind, name


class _Walk:
    def __init__(self, setup: SetUp, settings: Mapping[str, Any]) -> None:
        self._setup = setup
        listed = settings.get("claudeMdExcludes")
        self._excluded = [str(one) for one in listed] if isinstance(listed, list) else []
        self._reach: dict[str, Reach] = {}
        self._imports: dict[str, Sequence[Import]] = {}
        self._too_deep: dict[str, Sequence[Import]] = {}
        self._faults: list[Fault] = []
        self._looked_for: set[str] = set()
        self._seen_at_start: set[str] = set()

    def follow(self, name: str, folder: str, *, is_rule: bool) -> None:
        seen = self._seen_at_start
        if folder not in self._setup.scope.chain:
            seen = set(seen)
        self._visit(name, folder, is_rule, seen, hops=0)

    def _visit(self, name: str, folder: str, is_rule: bool, seen: set[str], hops: int) -> None:
        setup = self._setup
        if not (file := setup.find(name)) or file in seen:
            return
        if self.excludes(name) or self.excludes(file):
            self._reach.setdefault(file, Reach("never", "claudeMdExcludes leaves it out"))
            return
        if len(setup.files[file]) > _LARGEST_FILE:
            self._reach[file] = Reach("never", "too large")
            said = "is over 4 MB, so Claude Code skips it. Shorten it."
            self._faults.append(Fault(file, "too-large", said))
            return
        text = setup.text(file)
        # Under a rule, each file waits for its own `paths`, and not for those of its importer.
        if is_rule and (globs := globs_in(text)):
            reach = on_reading(globs, folder)
            self._faults += glob_faults(setup, file)
        elif folder in setup.scope.chain:
            reach = AT_START
        else:
            reach = Reach("later", f"on working in {setup.scope.relative(folder)}", (), folder)
        seen.add(file)
        known = self._reach.get(file, reach)
        self._reach[file] = min(known, reach, key=lambda one: _SOONEST_FIRST.index(one.when))
        if is_rule and not hops and (error := front_matter(text).error):
            said = f"has broken front matter: {error}. Claude Code drops all between the dashes."
            self._faults.append(Fault(file, "front-matter-broken", said, front_matter(text).inner))
        imports = list(imports_in(file, setup.saved_text(file)))
        if hops == MOST_HOPS:
            self._too_deep[file] = imports
            return
        self._imports[file] = imports
        for one in imports:
            self._visit(one.target, folder, is_rule, seen, hops + 1)

    def excludes(self, name: str) -> bool:
        """The patterns are for absolute paths, so only what fits any checkout can be matched."""
        if not self._excluded:
            return False
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX
        anywhere = [pattern for pattern in self._excluded if pattern.startswith("**/")]
        return glob.globmatch(name, anywhere, flags=flags)

    def pass_over(self, file: str) -> None:
        """Notes an AGENTS.md that Claude Code does not load by itself, as there is a CLAUDE.md."""
        if file in self._reach:
            return
        setup, folder = self._setup, posixpath.dirname(file)
        beside = setup.find(posixpath.join(folder, "CLAUDE.md"))
        if beside and sent_text(setup.text(beside)) == sent_text(setup.text(file)):
            self._reach[file] = Reach("never", "a copy of CLAUDE.md")
        elif re.search(r"(?:^|/)(?:\.claude|\.agents|skills)/.+/", file):
            self._reach[file] = Reach("asked", "only if the agent opens it")  # A skill's own file.
        elif any(_names(other, setup.text(other), file) for other in self._imports):
            self._reach[file] = Reach("asked", "only if the agent opens it")
        elif _SAMPLES.search(setup.scope.relative(file)):
            self._reach[file] = Reach("never", "a sample or a template")
        else:
            self._reach[file] = Reach("never", "nothing leads to it")
            said = (
                "never loads: where a project has a CLAUDE.md, Claude Code reads no AGENTS.md. "
                "Write @AGENTS.md in a CLAUDE.md beside it."
            )
            self._faults.append(Fault(file, "nothing-leads-to-it", said))

    def look_for_misspelled(self, folder: str) -> None:
        # Beside an AGENTS.md it is most often a link to that, which loads by itself.
        if any(self._setup.find(posixpath.join(folder, f"{n}.md")) for n in ("CLAUDE", "AGENTS")):
            return
        for path in (posixpath.join(folder, name) for name in _MISSPELLED):
            if self._exists(path) and path not in self._reach:
                said = "does not load on Linux, where case matters. Name it CLAUDE.md."
                self._faults.append(Fault(path, "misplaced", said))
                return

    def reading(self) -> Reading:
        setup, faults = self._setup, list(self._faults)
        for file in self._imports:
            found = import_faults(file, setup.saved_text(file), self._exists, setup.scope.relative)
            faults += [one for one in found if setup.find(one.target or "") not in self._reach]
        for file, imports in self._too_deep.items():
            for one in imports:
                if self._exists(one.target) and setup.find(one.target) not in self._reach:
                    said = (
                        f"imports {setup.scope.relative(one.target)}, but Claude Code follows only "
                        f"{MOST_HOPS} imports in a row. Import it from a file further up."
                    )
                    faults.append(Fault(file, "import-too-deep", said, one.span, one.target))
        unique = list(dict.fromkeys(faults))
        return Reading(self._reach, self._imports, {}, unique, frozenset(self._looked_for))

    def _exists(self, path: str) -> bool:
        self._looked_for.add(path)
        return self._setup.exists(path)


def _names(file: str, text: str, other: str) -> bool:
    """Tells whether instructions send the agent to another file, by its path."""
    name = posixpath.basename(other)
    if name not in text:
        return False
    folder = posixpath.dirname(file)
    for word in re.findall(r"[^\s`'\"()\[\]<>@*|:,]+", sent_text(text)):
        path = word.partition("#")[0].rstrip(".;")
        if path.endswith(name) and other in (
            posixpath.normpath(path).lstrip("/"),
            posixpath.normpath(posixpath.join(folder, path)),
        ):
            return True
    return False
