"""Holds the forms of instruction that need no model to be understood.

A wrong draft blames the agent for nothing, so each form is narrow. An instruction with a condition
or an exception gets no draft.
"""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from zelda.language.drafting.sentences import CODE, Code, Sentence

Keys = dict[str, Any]
"""These are an expectation's name and rule, as they are written in a file."""

_PROGRAMS = re.compile(
    r"(\./|\.?venv/bin/|bin/|scripts/)[\w./-]+|(python|pip)[\d.]*|uvx?|poetry|conda|pipx|hatch|pdm"
    r"|tox|nox|pytest|ruff|mypy|pyright|black|npm|npx|pnpm|yarn|bunx?|node|deno|tsc|jest|vitest"
    r"|eslint|prettier|biome|turbo|go|gofmt|golangci-lint|cargo|rustc|rustfmt|make|just|task|mise"
    r"|bazel|cmake|gradle|mvn|dotnet|mix|bundle|rails|rake|composer|swift|git|gh|docker|podman"
    r"|docker-compose|kubectl|terraform|sudo|rm|sed|grep|rg|curl|wget|cd|pre-commit|prek"
)
_PLACEHOLDER = re.compile(r"[<\[{$]|\.\.\.|…|path/to|^\.$")
_PATH = re.compile(r"(?![/-])(?=.*(/|\*|\w\.[a-z]{1,5}$))[\w.*/-]+|\.[a-z]+")
_LANGUAGES = {"go": "go", "rust": "rs", "python": "py", "typescript": "{ts,tsx}", "ruby": "rb"}

_ONE = rf"{CODE}\d+"
_LIST = rf"{_ONE}(?:(?:,? (?:and then|and|or|then|\+|&&)|,| ?/) ?{_ONE})*"
_START = r"(?:^\W*|[:;—–(] ?|, | -+ )(?:(?:please|you|and|but|so) )?"
_NEVER = r"(?:never(?: ever)?|do not|don't|must not|must never|should never|avoid)"
_STOP = (
    r"(?: (?:directly|manually|by hand|yourself|here|in this (?:repo|repository|project)))*"
    r"(?= ?(?:$|[.!;:—–()])| -+ |, (?:use|always|it|they|run)\b|,? (?:because|since|as it|so) "
    r"|,? to (?:ensure|catch|verify|avoid|make sure)| for (?:all|dependenc|package))"
)
_CONDITION = re.compile(
    r"\b(if(?! you skip)|when|whenever|unless|except|without|while|until|optional(ly)?|either"
    r"|only (for|on|in|after)|(not|as) needed|e\.g|for example|consider|may|can|alternatively)\b"
    r"|^\W*(for|in|inside|on|during|to) (?!this (repo|project))"
)
_BAN = re.compile(
    rf"{_START}{_NEVER} (?:(?P<verb>run|running|use|using|call|invoke) )?(?P<code>{_LIST}){_STOP}"
)
_INSTEAD = re.compile(
    rf"\b(?:use|run) (?P<good>{_LIST})(?: for [\w ]{{1,40}}?)?,? [(—–-]? ?"
    rf"(?:instead of|rather than|not|never) (?:bare |plain |raw )?(?P<code>{_LIST}){_STOP}"
)
_HANDS_OFF = re.compile(
    rf"{_START}{_NEVER} (?:manually |directly |hand-)?(?:edit|modify|change|touch)(?:ing)? "
    rf"(?:(?:the |any )?(?:generated )?(?:files?|anything) (?:in|under) |the )?(?P<code>{_LIST})"
    rf"(?: (?:files?|folder|directory))?{_STOP}"
)
_DO = (
    r"(?:(?:always|must|should) )*(?:(?P<verb>run|read) |(?:ensure|make sure) (?:that )?)?"
    rf"(?P<code>{_LIST})(?: (?:must )?pass(?:es)?)?(?: locally| first)?"
)
_WHO = r"(?:you )?(?:(?:making|creating|opening|submitting|create|open|make) )?"
_ANY = r"(?:(?:a|an|any|every|each|all|the|your) )?"
_WORK = (
    rf"(?: {_ANY}(?:(?P<language>{'|'.join(_LANGUAGES)}) )?"
    r"(?:(?:code )?(?:changes?|edits?)|code|files?|work|task|anything))?"
)
_TIME = (
    rf"(?:before {_WHO}{_ANY}(?:(?P<commit>commit(?:s|ting)?)|(?P<push>push(?:ing)?)"
    r"|(?P<pr>prs?|pull requests?)|(?P<start>start(?:ing)?|edit(?:ing)?|chang(?:e|es|ing))"
    r"|finish(?:ing)?|completing|are done|submitting|handing off)"
    r"|after(?: (?:you make|making|editing|changing|modifying))?(?= ))"
    rf"{_WORK}"
)
_DO_THEN_TIME = re.compile(rf"{_START}{_DO},? {_TIME}{_STOP}")
_TIME_THEN_DO = re.compile(rf"^\W*{_TIME}[,:]? (?:you )?{_DO}{_STOP}")
_ALWAYS = re.compile(rf"^\W*always (?P<verb>run) (?P<code>{_LIST})[.!]?$")
_LEAD = re.compile(rf"(?:^\W*|\b(?:run|checks?|these|following|pass|steps) ){_TIME}(?:$|[:,]| \()")
_ITEM = re.compile(rf"^\W*(?:[\w ]{{1,20}}: )?{_DO}(?:{_STOP}| to )")
_BEFORE = {"commit": "git commit", "push": "git push", "pr": "gh pr create"}


def rules_in(sentence: Sentence) -> Iterator[tuple[Code, Keys]]:
    """Yields each rule with the code in the sentence that it is about."""
    if not sentence.code or _CONDITION.search(sentence.wording):
        return
    if any(_CONDITION.search(lead) for lead in sentence.leads):
        return
    # Below "Never:", an item says the opposite of its words.
    is_turned = any(re.search(rf"\b({_NEVER}|don'ts|wrong|bad)\b", one) for one in sentence.leads)
    yield from _bans(sentence, (_BAN,) if is_turned else (_INSTEAD, _BAN))
    if not is_turned:
        yield from _duties(sentence)


def _bans(sentence: Sentence, forms: tuple[re.Pattern[str], ...]) -> Iterator[tuple[Code, Keys]]:
    for found in (found for form in forms for found in form.finditer(sentence.wording)):
        code, groups = _code(sentence, found["code"]), found.groupdict()
        is_run = groups.get("verb") in ("run", "running")
        banned = [command for one in code if (command := _command(one.text, is_run))]
        named = [_command(one.text, False) for one in sentence.code if one not in code]
        # "Use `git commit -s`, not `git commit`" cannot be said with a command's first words.
        banned = [one for one in banned if not any(f"{it} ".startswith(f"{one} ") for it in named)]
        if not banned:
            continue
        keys: Keys = {"name": _name("no", banned[0])}
        good = [_command(one.text, False) for one in _code(sentence, groups.get("good", ""))]
        if good and all(good):
            keys["when"] = {"run": good + banned}
        yield code[0], keys | {"never": {"run": _one_or_more(banned)}}
        return
    for found in _HANDS_OFF.finditer(sentence.wording):
        code = _code(sentence, found["code"])
        if paths := [_glob(one.text) for one in code if _is_path(one.text)]:
            rule = {"change": _one_or_more(paths)}
            yield code[0], {"name": _name("leave", paths[0]), "never": rule}


def _duties(sentence: Sentence) -> Iterator[tuple[Code, Keys]]:
    wording = sentence.wording
    if re.search(rf"\b{_NEVER}\b|\bnot\b|\bno need\b", wording):
        return
    duty = time = _DO_THEN_TIME.search(wording) or _TIME_THEN_DO.search(wording)
    if not duty and sentence.is_listed and (time := _time_in_leads(sentence.leads)):
        duty = _ITEM.search(wording)
    if not (duty := duty or _ALWAYS.search(wording)):
        return
    code = _code(sentence, duty["code"])
    scope, order, suffix = _timing(time.groupdict() if time else {})
    verb = "read" if duty["verb"] == "read" else "run"
    wanted = [(one, value) for one in code for value in _values(one.text, verb, duty["verb"])]
    if wanted and " or " in duty["code"]:
        groups = [(wanted[0][0], [value for _, value in wanted])]
    else:
        groups = [(one, [value]) for one, value in wanted]
    for one, values in groups:
        name = _name("read" if verb == "read" else "", values[0], suffix)
        yield one, {"name": name, **scope, "must": {verb: _one_or_more(values), **order}}


def _timing(time: dict[str, str | None]) -> tuple[Keys, Keys, str]:
    """Returns when a duty applies, its order among the other actions, and the end of its name."""
    language = _LANGUAGES.get(time.get("language") or "")
    change = {"change": f"**/*.{language}" if language else "**"}
    for moment, command in _BEFORE.items():
        if time.get(moment):
            return {"when": change}, {"before": {"run": command}}, f"before-{moment}"
    if time.get("start"):
        return {}, {"before": change}, "first"
    return ({}, {"after": change}, "last") if time else ({"when": change}, {}, "")


def _time_in_leads(leads: tuple[str, ...]) -> re.Match[str] | None:
    """A heading such as "Before every commit" speaks for a list unless that is about failures."""
    if any(re.search(r"\b(failures|errors|common|fix|tips?|not|or)\b", one) for one in leads):
        return None
    return next(filter(None, map(_LEAD.search, reversed(leads))), None)


def _values(text: str, verb: str, written_verb: str | None) -> list[str]:
    if verb == "read":
        return [_glob(text)] if _is_path(text) else []
    commands = (_command(part, written_verb == "run") for part in text.split("&&"))
    return [one for one in commands if one and not re.match(r"cd |git (add|commit|push)\b", one)]


def _code(sentence: Sentence, wording: str) -> list[Code]:
    return [sentence.code[int(number)] for number in re.findall(rf"{CODE}(\d+)", wording)]


def _command(text: str, is_run: bool) -> str:
    """Returns the words before any placeholder, or nothing if this may not be one command."""
    try:
        words = shlex.split(text)
    except ValueError:
        return ""
    while words and re.match(r"[A-Z_]+=", words[0]):
        words.pop(0)
    while words and _PLACEHOLDER.search(words[-1]):
        words.pop()
    if not words or any(_PLACEHOLDER.search(one) or re.search(r"[|;&>()*]", one) for one in words):
        return ""
    is_program = _PROGRAMS.fullmatch(words[0]) or (
        is_run and re.fullmatch(r"[a-z][\w-]+", words[0])
    )
    return shlex.join(words) if is_program else ""


def _is_path(text: str) -> bool:
    return bool(_PATH.fullmatch(text))


def _glob(path: str) -> str:
    """A file that is named without a folder may lie in any."""
    return path if "/" in path or "*" in path else f"**/{path}"


def _one_or_more(values: list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


def _name(prefix: str, subject: str, suffix: str = "") -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"^python\S* -m | run ", " ", subject.lower()))
    return "-".join(filter(None, [prefix, *words[:4], suffix])) or "run"
