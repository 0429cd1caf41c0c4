"""Go to definition, inlay hints and the outline."""

from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.config.texts import near_yaml, seeded
from tests.language.screen import PROJECT_FILE, RUN_FILE, SUITE_FILE
from zelda.config.kinds import KINDS
from zelda.config.loading import load_document
from zelda.language.definition import definition
from zelda.language.hints import hints
from zelda.language.outline import outline
from zelda.language.sources import Source, load_project_leniently
from zelda.yamldoc.reader import read_document

PROJECT = "execution:\n  backend: local\n  maxTurns: 7\n  agentboxPath: elsewhere\n"
RESULT = ".zelda/runs/basket-1/result.json"


@pytest.mark.parametrize(
    ("text", "file", "targets"),
    [
        ("execution: {back$0end: container}", SUITE_FILE, [(PROJECT_FILE, "local")]),
        ("execution:\n  taskSize: x$0l", SUITE_FILE, [(PROJECT_FILE, "7")]),
        ("exec$0ution: {}", SUITE_FILE, [(PROJECT_FILE, "execution")]),
        ("execution: {agent$0boxPath: bin/box}", SUITE_FILE, [(PROJECT_FILE, "elsewhere")]),
        ("execution: {agentboxPath: bin$0/box}", SUITE_FILE, [("bin/box", "")]),
        ("execution: {mo$0del: opus}", SUITE_FILE, []),
        ("setupPaths: [a, bin/b$0ox]", PROJECT_FILE, [("bin/box", "")]),
        ("testDir: b$0in", PROJECT_FILE, [("bin/box", "")]),
        ("setupPaths: [mis$0sing]", PROJECT_FILE, []),
        ("tasks:\n- task_id: bas$0ket-1", RUN_FILE, [(RESULT, "")]),
        ("tasks:\n- task_id: ../runs/bas$0ket-1", RUN_FILE, []),
    ],
)
def test_definitions(screen, text, file, targets):
    (screen.root / PROJECT_FILE).write_text(PROJECT)
    for name in ("bin/box", RESULT):
        screen.open("", name)
    source, text, offset = screen.open(text, file)
    found = definition(source, read_document(text), offset, load_document)
    assert [
        (target.file.relative_to(screen.root).as_posix(), target.text[slice(*target.span)])
        for target in (found.targets if found else ())
    ] == targets


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("execution:\n  taskSize: medium$0 # why\n", ["25 turns"]),
        ("execution: {taskSize: xl$0, maxTurns: 3}", ["ignored: maxTurns is 3"]),
        ("execution: {taskSize: huge}", []),
        ("execution: {taskSize: [xl]}", []),
    ],
)
def test_task_size_is_shown_as_turns(screen, text, labels):
    (screen.root / PROJECT_FILE).write_text(PROJECT)
    source, text, offset = screen.open(text, SUITE_FILE)
    shown = [(hint.offset, hint.label) for hint in hints(source, read_document(text))]
    assert shown == [(offset, label) for label in labels]


def test_the_outline_names_keys_and_items_above_a_syntax_error():
    text = "prompt: |\n  Fix\n  it\nlist:\n- One\n- task_id: a\n-\nlast: 1\nopen: 'never"
    prompt, listed, *_ = outline(read_document(text).root)
    assert (prompt.name, prompt.detail) == ("prompt", "Fix it")
    assert [item.name for item in listed.children] == ["One", "a", "3"]


def assert_nested(symbols, start, end):
    for symbol in symbols:
        assert symbol.name.strip()
        assert start <= symbol.span.start <= symbol.name_span.start
        assert symbol.name_span.start <= symbol.name_span.end <= symbol.span.end <= end
        assert_nested(symbol.children, *symbol.span)


@seeded
@given(near_yaml, near_yaml, st.sampled_from(KINDS))
@example("a: &a {b: 1}\nc:\n  <<: *a\n  d: [x, *a]\n' ': *a\n", "", KINDS[0])
def test_symbols_nest_and_every_place_lies_inside_the_text(before, after, kind):
    text = before + after
    document = read_document(text)
    file = Path(__file__).parent / "absent" / PROJECT_FILE
    source = Source(file, kind, load_project_leniently(file, lambda path, code: document))

    assert_nested(outline(document.root), 0, len(text))
    assert all(hint.offset <= len(text) for hint in hints(source, document))
    found = definition(source, document, len(before), lambda path, code: document)
    assert found is None or found.origin.end <= len(text)
