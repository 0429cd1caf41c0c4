"""Holds what Zelda knows of common programs: which run others, and which touch what files."""

import posixpath
import re
from collections.abc import Iterator

Words = tuple[str, ...]

ANY_WORD = "\x01"
"""This stands for text that only the shell knew, such as `"$name"`."""
ANY_WORDS = "\x02"
"""This stands for such text outside quotes, which may be any number of words."""

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash")


def _table(**options: str) -> dict[str, list[str]]:
    return {program: names.split() for program, names in options.items()}


# Each runs the command that follows its options. The options listed take a value.
_WRAPPERS = _table(
    sudo="-u -g -h -p -C -D -R -T -U --user --group --chdir",
    doas="-u -C",
    env="-u -C --unset --chdir",
    timeout="-k -s --kill-after --signal",
    gtimeout="-k -s --kill-after --signal",
    nice="-n --adjustment",
    ionice="-c -n",
    stdbuf="-i -o -e",
    time="-f -o",
    watch="-n --interval",
    xargs="-a -d -E -I -L -n -P -s",
    exec="-a",
    command="",
    builtin="",
    nohup="",
    setsid="",
)
VALUED_OPTIONS = _table(
    git="-C -c -m -F --git-dir --work-tree --namespace --message",
    make="-C -f -I --directory --file",
    npm="-w --prefix --workspace",
    pnpm="-C -F --dir --filter",
    yarn="--cwd",
    uv="--directory --project --python",
    pip="--python --proxy --log --cache-dir --timeout",
    go="-C",
    mise="-C --cd",
    docker="-f -H -p --context --file",
    kubectl="-n --namespace --context",
    python="-W -X -c",
    sed="-e -f --expression --file",
    perl="-e -E",
    awk="-F -v -f",
    grep="-e -f -A -B -C -m --include --exclude --exclude-dir",
    rg="-e -f -A -B -C -m -g -t -T --glob --type",
    head="-n -c",
    tail="-n -c",
    cut="-d -f -c",
    truncate="-s",
    touch="-d -r -t",
    cp="-t",
    mv="-t",
) | {shell: ["-o", "-O", "--rcfile"] for shell in SHELLS}

_READS_ALL = {"cat", "head", "tail", "less", "more", "bat", "nl", "tac", "cut", "sort", "diff"}
_READS_AFTER_SCRIPT = {"grep", "egrep", "rg", "sed", "awk", "jq"}
_WRITES_ALL = {"rm", "unlink", "touch", "truncate", "tee"}
_HARMLESS = (_READS_ALL | _READS_AFTER_SCRIPT | _WRAPPERS.keys()) | {
    *("cd", "pushd", "popd", "echo", "printf", "ls", "pwd", "wc", "true", "false", "test", "tee"),
    *("sleep", "which", "export", "set", "uniq", "tr", "date", "exit", "mkdir", ":"),
}
_HARMLESS_GIT = {"status", "diff", "log", "show", "add", "branch", "push", "fetch", "rev-parse"}
_VERSIONED = re.compile(r"(python|pip)[\d.]*")
_ASSIGNMENT = re.compile(r"\w+=")
_IN_PLACE = re.compile(r"-[a-zA-Z0]*i|--in-place")

MAY_READ = re.compile(rf"<|\b({'|'.join(sorted(_READS_ALL | _READS_AFTER_SCRIPT))}|cp|source|\.) ")
MAY_WRITE = re.compile(
    r">(?!&\d| ?/dev/null)|\b(rm|unlink|touch|truncate|tee|mv|cp|ln|dd) |(sed|perl) .*-\w*i"
)
"""A line without a match has no command of which `read_by` or `written_by` could say anything."""


def is_known(word: str) -> bool:
    return ANY_WORD not in word and ANY_WORDS not in word


def program_of(word: str) -> str:
    """Returns a program's plain name, which is `pip` for `.venv/bin/pip3`."""
    name = word.rpartition("/")[2].removesuffix(".exe")
    return versioned[1] if (versioned := _VERSIONED.fullmatch(name)) else name


def is_assignment(word: str) -> bool:
    return bool(_ASSIGNMENT.match(word))


def wrapped_by(words: Words) -> Iterator[Words]:
    """Yields the commands that a command starts, such as what follows `sudo`."""
    name, rest = program_of(words[0]), words[1:]
    if name in _WRAPPERS:
        options, inner = _split(rest, _WRAPPERS[name])
        if name.endswith("timeout"):
            inner = inner[1:]
        while inner and is_assignment(inner[0]):
            inner = inner[1:]
        if not inner or (name == "command" and {"-v", "-V"} & set(options)):
            return
        if name == "xargs":
            fills_in = any(option.startswith("-I") for option in options)
            inner = _filled_in(inner) if fills_in else (*inner, ANY_WORDS)
        yield tuple(inner[0].split()) + inner[1:] if name in ("env", "watch") else inner
    elif name in ("python", "py") or not is_known(name):
        options, inner = _split(rest, VALUED_OPTIONS["python"])
        joined = tuple(option[2:] for option in options if re.match(r"-m\w", option))
        if joined or (inner and "-m" in options):
            yield joined + inner
        elif inner and is_known(name) and "-c" not in options:
            yield inner
    elif name in (*SHELLS, "source", "."):
        options, inner = _split(rest, VALUED_OPTIONS["sh"])
        if inner and not _has_flag(options, "cns"):
            yield inner
    elif name == "find":
        for at, word in enumerate(rest):
            if word in ("-exec", "-execdir"):
                ends = (end for end in range(at, len(rest)) if rest[end] in (";", "+"))
                yield _filled_in(rest[at + 1 : next(ends, len(rest))])


def script_of(words: Words, piped: str | None) -> str | None:
    """Returns the shell code that a command runs. `piped` is its input, where that is known."""
    name = program_of(words[0])
    if name == "eval":
        return " ".join(words[1:])
    if name not in SHELLS:
        return None
    options, rest = _split(words[1:], VALUED_OPTIONS[name])
    if _has_flag(options, "n") or "--version" in options:
        return None
    if _has_flag(options, "c"):
        return rest[0] if rest else None
    if rest and not _has_flag(options, "s"):
        return None
    return ANY_WORDS if piped is None else piped


def read_by(words: Words) -> Words:
    name, files = _operands(words)
    if name in _READS_AFTER_SCRIPT:
        return files if {"-e", "-f"} & set(words) else files[1:]
    if name in ("source", "."):
        return files[:1]
    if name == "cp":
        return files[:-1]
    return files if name in _READS_ALL else ()


def written_by(words: Words) -> Words:
    name, files = _operands(words)
    if name == "git" and files[:1] in (("rm",), ("mv",)) and "--cached" not in words:
        name, files = files[0], files[1:]
    if name in ("sed", "perl") and any(map(_IN_PLACE.match, words[1:])):
        return files if {"-e", "-f", "-E"} & set(words) else files[1:]
    if name in ("cp", "mv", "ln") and files:
        *sources, target = (*files, words[words.index("-t") + 1]) if "-t" in words[:-1] else files
        if "-t" in words or len(sources) > 1 or target.endswith(("/", ".")):
            made = [posixpath.join(target, posixpath.basename(source)) for source in sources]
        else:
            made = [target]
        return (*made, *sources) if name == "mv" else tuple(made)
    if name == "dd":
        return tuple(word[3:] for word in files if word.startswith("of="))
    return files if name in _WRITES_ALL else ()


def is_harmless(words: Words) -> bool:
    """Tells whether a command changes no file but those that `written_by` names."""
    name, operands = _operands(words)
    if name == "git":
        return not operands or operands[0] in _HARMLESS_GIT
    return not words or name in _HARMLESS or (name in SHELLS and _has_flag(words[1:], "c"))


def _operands(words: Words) -> tuple[str, Words]:
    name = program_of(words[0]) if words else ""
    operands: list[str] = []
    rest = words[1:]
    while rest:
        rest = _split(rest, VALUED_OPTIONS.get(name, []))[1]
        operands += filter(None, rest[:1])
        rest = rest[1:]
    return name, tuple(operands)


def _split(words: Words, valued: list[str]) -> tuple[Words, Words]:
    """Returns the leading options without their values, and what follows them."""
    options, at = [], 0
    while at < len(words) and words[at].startswith("-"):
        options.append(word := words[at])
        # The second case is that of `bash -euo pipefail`.
        at += 2 if word in valued or ("-O" in valued and re.fullmatch(r"-\w+o", word)) else 1
    return tuple(options), words[at:]


def _has_flag(options: Words, letters: str) -> bool:
    return any(re.fullmatch(rf"-\w*[{letters}]\w*", option) for option in options)


def _filled_in(words: Words) -> Words:
    return tuple(word.replace("{}", ANY_WORD) for word in words)
