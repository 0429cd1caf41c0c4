import time

import pytest

from tests.language.screen import PROJECT_FILE, RUN_FILE, SUITE_FILE
from zelda.language.completion.complete import complete

BACKENDS = ["container", "local"]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("execution:\n  backend: $0", BACKENDS),
        ("\ufeffexecution:\n\n# note\n  backend: do$0cker\n", BACKENDS),
        ("execution: {backend: $0, maxTurns: 5}", BACKENDS),
        ("execution:\n  backend: '$0'", BACKENDS),
        ('{\n  "execution": {\n    "model": "x",\n    "backend": "$0"\n  }\n}', BACKENDS),
        ("testDir: [broken\nexecution:\n  backend: $0", BACKENDS),
        ("execution:\n  taskSize: $0", ["small", "medium", "large", "xl"]),
        ("metrics:\n  toolUsage: $0", ["true", "false"]),
        ("execution:\n  backend: local # $0", []),
        ("# exec$0", []),
        ("execution: $0", []),
        ("execution:\n  backend:$0", []),
        ("unknown:\n  $0", []),
        ("---\nexecution: &shared\n  backend: &b $0", BACKENDS),
        ("execution:\n  <<: {backend: $0}", BACKENDS),
        ("judgeModel: $0", ["sonnet", "opus", "haiku"]),
        ("judgeModel: my-own$0", ["sonnet", "opus", "haiku"]),
    ],
)
def test_values(screen, text, labels):
    assert screen.completions(text) == labels


@pytest.mark.parametrize(
    ("text", "label", "result"),
    [
        ("judgeMod$0: sonnet", "judgeModel", "judgeModel: sonnet"),
        ("ju$0dgeMod: sonnet", "judgeModel", "judgeModel: sonnet"),
        ("$0", "execution", "execution:\n  "),
        (" testDir: a\n s$0", "setupPaths", " testDir: a\n setupPaths:\n   - "),
        ("{testDir: a, $0}", "execution", "{testDir: a, execution: {}}"),
        ("{set$0}", "setupPaths", "{setupPaths: []}"),
        ("exec$0:\n  model: a", "execution", "execution:\n  model: a"),
        ("judgeModel: 'o$0", "opus", "judgeModel: 'opus'"),
        ("judgeModel: o$0ld one # why", "opus", "judgeModel: opus # why"),
        ("judgeModel: $0# why", "opus", "judgeModel: opus # why"),
        ("{judgeModel: $0 testDir: a}", "opus", "{judgeModel: opus testDir: a}"),
        ("execution:\n  max$0", "maxTurns", "execution:\n  maxTurns: "),
        ("execution:\n  model: a\n  $0", "backend", "execution:\n  model: a\n  backend: "),
        ("execution: {model: a, b$0}", "backend", "execution: {model: a, backend: }"),
        ("execution: {backend: $0, model: a}", "local", "execution: {backend: local, model: a}"),
        ('execution:\n  backend: "do$0cker"', "local", 'execution:\n  backend: "local"'),
        ('{"judge$0": "a"}', "judgeModel", '{"judgeModel": "a"}'),
    ],
)
def test_accepting_replaces_the_word_and_keeps_the_rest(screen, text, label, result):
    assert screen.accept(label, text) == result


@pytest.mark.parametrize(
    "text",
    [
        "execution:\n  model: a\n  $0\n  maxTurns: 3\nother:\n  backend: local",
        "execution: {model: a, $0, maxTurns: 3}",
        "execution: {model: a,\n  $0,\n  maxTurns: 3}",
        '{\n  "execution": {\n    "model": "a",\n    "$0"\n    "maxTurns": 3\n  }\n}',
        "\ufeffexecution:\n  model: a\n" + "  # note\n" * 3000 + "  $0\n  maxTurns: 3",
    ],
    ids=["block", "flow", "flow on lines", "json", "far below"],
)
def test_keys_that_are_set_are_not_offered(screen, text):
    offered = screen.completions(text)
    assert "backend" in offered
    assert not {"model", "maxTurns", "judgeModel"} & set(offered)


@pytest.mark.parametrize(
    "text",
    [
        "prompt: run $0",
        "prompt: 'a\n  $0'",
        "acceptanceCriteria:\n- $0",
        "prompt: |\n  Set back$0",
        "prompt: Set\n  back$0",
        "prompt: |\n  execution:\n    $0",
    ],
)
def test_nothing_is_offered_in_a_prompt(screen, text):
    assert screen.completions(text, SUITE_FILE) == []


def test_each_kind_of_file_has_its_own_keys(screen):
    assert screen.completions("prompt: Go\n$0", SUITE_FILE)[0] == "acceptanceCriteria"
    assert screen.completions("tasks:\n- task_id: a\n- $0", RUN_FILE) == ["task_id"]


def test_agentbox_path_offers_path_folders_and_executables(screen, tmp_path, monkeypatch):
    tools = screen.root / "my tools"
    (tools / "more").mkdir(parents=True)
    (tools / "notes.txt").touch()
    for program in (tools / "box #2", tmp_path / "agentbox"):
        program.touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    text = "execution:\n  agentboxPath: my tools/$0"

    on_path = str(tmp_path / "agentbox")
    assert screen.completions(text) == [on_path, "my tools/box #2", "my tools/more/"]
    assert screen.accept("my tools/box #2", text).endswith('Path: "my tools/box #2"')
    assert screen.completions("execution:\n  agentboxPath: nowhere/$0") == [on_path]


@pytest.mark.parametrize("text", ["$0", "# To do\n$0", "\ufeffsu$0\n"])
def test_an_empty_suite_is_offered_a_whole_one_without_findings(screen, text):
    written = screen.accept("suite", text, SUITE_FILE)
    assert "acceptanceCriteria:\n  - " in written
    assert screen.findings(written, SUITE_FILE) == []


@pytest.mark.parametrize(
    ("text", "file"),
    [("$0\nprompt: Go", SUITE_FILE), ("\ufeffprompt: Go\n$0", SUITE_FILE), ("$0", PROJECT_FILE)],
)
def test_a_whole_suite_is_offered_nowhere_else(screen, text, file):
    assert "suite" not in screen.completions(text, file)


def test_a_list_of_mappings_opens_with_its_first_key(screen):
    assert screen.accept("tasks", "id: a\n$0", RUN_FILE) == "id: a\ntasks:\n  - task_id: "


@pytest.mark.parametrize(
    "end",
    ["$0", "  - $0", "execution:\n  $0", "execution: {model: a, $0}", "metrics:\n  toolUsage: $0"],
)
def test_completion_does_not_parse_a_long_file(screen, end):
    criteria = "  - The total is rounded once, to whole cents\n" * 10_000
    opened = screen.open(f"prompt: Go\nacceptanceCriteria:\n{criteria}{end}", SUITE_FILE)
    times = []
    for _ in range(5):
        start = time.process_time()
        complete(*opened)
        times.append(time.process_time() - start)
    # Parsing it takes ten times this, and completion a fifth.
    assert min(times) < 0.008
