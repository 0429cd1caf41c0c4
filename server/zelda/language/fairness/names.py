"""Finds the files, names and signatures that hidden tests take from a solution."""

import posixpath
import re
from collections.abc import Iterator, Sequence, Set

from zelda.language.fairness.changes import WORD, ChangedFile, Line, names_in, words_in
from zelda.language.fairness.needs import Need

_CALLABLE = re.compile(
    r"\b(?:def|fn|fun|function\*?|func(?: ?\([^()]*\))?) +(\w+)"
    r"|\bconst (\w+) = (?:async )?\((?:$|[^()]*\)[^=]*=>)"
    r"|^\s*(?:(?:public|private|protected|static|async|override) +)*"
    r"(?!(?:if|for|while|switch|catch|return|function)\b)(\w+)(?:<[^()]*>)?\([^()]*\)(?::.*)? \{$"
)
_TYPE = re.compile(
    r"\b(?:class|interface|struct|enum|trait|type) +(\w+)"
    r"|^(?:export +|pub +)?(?:const|let|var|static) +(\w+)|^(\w+) *(?::[^=]*)?=[^=]"
)
_MEMBER = re.compile(
    r"^\s+(?:(?:pub|public|readonly) +)*(\w+)\??: |\b(?:self|this)\.(\w+) *(?::[^=]*)?=[^=]"
    r"|^\s+([A-Z][A-Z\d_]+) = |^\t([A-Z]\w*) +[\w*\[=]"
)
# A test that only assigns a name, or takes it as a parameter, has made it up itself.
_USE = re.compile(r"\.(\w+)|(\w+)(?=[(.{]|: |=[^=>])|(?<=[(, ])([A-Z]\w*)")
_IMPORT = re.compile(r"\b(?:import|from|require|use|mock|patch)\b")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]")
_LONGEST_HEADER = 25


def new_files(code: Sequence[ChangedFile], tests: Sequence[ChangedFile]) -> Iterator[Need]:
    imports = [line.text for file in tests for line in file.added if _IMPORT.search(line.code)]
    for file in code:
        if file.change.change not in ("added", "renamed") or file.path.endswith(".go"):
            continue
        folder, name = posixpath.split(posixpath.splitext(file.path)[0])
        name = posixpath.basename(folder) if name in ("index", "__init__", "mod") else name
        named = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        if name and any(map(named.search, imports)):
            yield Need(kind="file", subject=file.path, terms=[name], line=f"the file `{file.path}`")


def shared_names(code: Sequence[ChangedFile], tests: Sequence[ChangedFile]) -> set[str]:
    """Returns the names that are new both to the changed code and to the tests."""
    added = [line for file in tests for line in file.added]
    used = {"".join(found) for line in added for found in _USE.findall(line.code)}
    used |= names_in(line for line in added if _IMPORT.search(line.code))
    used |= {word for word in words_in(added) - names_in(added) if _COMPOUND.search(word)}
    used -= {name for line in added for name in _declared(line, _CALLABLE, _TYPE)}
    used -= words_in(line for file in tests for line in file.before)
    return {name for file in code for name in _new_names(file) & used if len(name) > 2}


def new_names(code: Sequence[ChangedFile], shared: Set[str], known: Set[str]) -> Iterator[Need]:
    """Yields a need for each shared name that the solution declares.

    Names that are `known` occur elsewhere in the starting code. Such a word may still be new as
    the name of a function or a field.
    """
    left = set(shared)
    for patterns in ((_CALLABLE, _TYPE), (_MEMBER,), ()):
        for file in code:
            new = _new_names(file)
            for index, line in enumerate(file.after):
                if not line.changed:
                    continue
                if patterns:
                    names = _declared(line, *patterns)
                    names -= {name for name in names & known if _is_borrowed(name, patterns, line)}
                else:  # A parameter is declared within a line.
                    names = set(re.findall(r"[(,{] *(\w+)\??(?=: |=[^=]|[,)])", line.code)) - known
                for name in sorted(names & left & new):
                    left.remove(name)
                    shown = _declaration(file.after, index, name)
                    yield Need(
                        kind="name", subject=name, terms=[name], line=f"{shown} in `{file.path}`"
                    )


def _is_borrowed(name: str, patterns: Sequence[re.Pattern[str]], line: Line) -> bool:
    """Tells whether a line that looks like a declaration may just use a name from elsewhere."""
    if _MEMBER in patterns:
        return bool(_COMPOUND.search(name)) or line.code.endswith((",", "{"))
    return line.code[:1].isspace() or bool(_IMPORT.search(line.code))


def changed_signatures(code: Sequence[ChangedFile], tests: Sequence[ChangedFile]) -> Iterator[Need]:
    """Yields the functions whose header changed so that the tests had to call them otherwise."""
    called = _called([line for file in tests for line in file.added])
    called &= _called([line for file in tests for line in file.removed])
    for file in code:
        old, new = _headers(file.before), _headers(file.after)
        for name in sorted(called & old.keys() & new.keys()):
            before = [WORD.findall(header) for header in old[name]]
            for header in new[name]:
                if (words := WORD.findall(header)) not in before:
                    fresh = [word for word in words if not any(word in one for one in before)]
                    line = f"`{header}` in `{file.path}`"
                    yield Need(kind="signature", subject=name, terms=[name, *fresh], line=line)
                    break


def _new_names(file: ChangedFile) -> set[str]:
    return names_in(file.added) - names_in(file.before)


def _declared(line: Line, *patterns: re.Pattern[str]) -> set[str]:
    return {"".join(found) for pattern in patterns for found in pattern.findall(line.code)}


def _called(lines: Sequence[Line]) -> set[str]:
    return {name for line in lines for name in re.findall(r"(\w+)\(", line.code)}


def _headers(lines: Sequence[Line]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for index, line in enumerate(lines):
        for name in _declared(line, _CALLABLE):
            found.setdefault(name, []).append(_header(lines, index))
    return found


def _header(lines: Sequence[Line], start: int) -> str:
    """Returns a function's header on one line, without any of its body."""
    parts, depth = [], 0
    for line in lines[start : start + _LONGEST_HEADER]:
        parts.append((line.text if line.strings else line.code).strip())
        depth += line.code.count("(") - line.code.count(")")
        if depth <= 0:
            break
    text = re.sub(r"(?<=\() |,? (?=\))", "", " ".join(filter(None, parts)))
    return re.sub(r"(\)[^()]*?)(?: =>.*| \{.*|:|(?<=\)): return .*)$", r"\1", text)


def _declaration(lines: Sequence[Line], index: int, name: str) -> str:
    """Shows how a name is declared, but never its value, which may be the fix."""
    if name in _declared(lines[index], _CALLABLE):
        return f"`{_header(lines, index)}`"
    indent = len(lines[index].text) - len(lines[index].text.lstrip())
    for line in lines[index::-1]:
        is_outside = len(line.text) - len(line.text.lstrip()) < indent or line is lines[index]
        if is_outside and (owners := _declared(line, _CALLABLE, _TYPE) - {name}):
            return f"`{name}`, of `{min(owners)}`,"
        if line.code[:1].isalpha():
            break
    return f"`{name}`"
