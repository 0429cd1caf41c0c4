import pytest

from tests.language.screen import PROJECT_FILE, RUN_FILE, SUITE, SUITE_FILE
from zelda.language.sources import identify, sources_of
from zelda.yamldoc.finding import edited
from zelda.yamldoc.reader import read_document

BACKEND = "execution.backend must be 'container' or 'local'"
CRITERIA = "prompt: Go\nacceptanceCriteria:\n  - "
GRADED = SUITE + "metrics: {functionalCorrectness: true}\n"


@pytest.fixture(autouse=True)
def a_project_with_a_suite(screen):
    screen.open(SUITE, "zelda/test-other.yaml")


def told(screen, text, file=SUITE_FILE):
    """Without what is said of commands whose metric is off, which most cases here have."""
    return [found for found in screen.findings(text, file) if found.code != "METRIC_OFF"]


def codes(screen, text, file=SUITE_FILE):
    return [found.code for found in screen.findings(text, file)]


def after(screen, text, finding):
    fixed = edited(text.replace("\n", screen.newline), finding.fix.edits)
    assert "\n" not in text or fixed.count("\n") == fixed.count(screen.newline)
    return fixed.replace(screen.newline, "\n")


@pytest.mark.parametrize(
    ("text", "marked", "message"),
    [
        ("execution:\n  backend: docker", "docker", BACKEND),
        ("execution:\n  backend: 5", "5", BACKEND),
        ("execution:\n  backend:", "backend", BACKEND),
        ("# 🛒\u2028\nexecution: {model: 買い物, backend: x}", "x", BACKEND),
        (
            "execution: {maxTurns: -1.5}",
            "-1.5",
            "execution.maxTurns must be a whole number above 0",
        ),
        ("coverageThreshold: 101", "101", "coverageThreshold must be a number from 0 to 100"),
        ("metrics:\n  - a\n  - b", "metrics", "metrics must be a mapping of keys to values"),
        ("staticAnalysis:\n  -\n  - a", "-", "staticAnalysis.0 needs a value"),
        ("testCommand:\nbuildCommand: make", "testCommand", "testCommand needs a value"),
        (
            "judgeModel: a",
            "judgeModel",
            "judgeModel is ignored here: it belongs in the project file",
        ),
        ("backend: local", "backend", "backend is ignored here: it belongs under execution"),
        ("execution: {maxTurns: '0'}", "'0'", "execution.maxTurns must be a whole number above 0"),
        ("colour: red", "colour", "unknown key colour is ignored"),
        ("prompt: Again", "prompt", "prompt is set twice"),
        ("execution:\n\tmodel: a", "\t", "YAML does not allow a tab here"),
        ("testCommand: 'open\n", "'open", "this quote is never closed"),
        ("staticAnalysis:\n  - a: b: c", ":", "unexpected ':'"),
    ],
)
def test_a_mistake_is_marked_once_and_narrowly(screen, text, marked, message):
    (finding,) = told(screen, SUITE + text)
    shown = (SUITE + text).replace("\n", screen.newline)
    assert (shown[slice(*finding.span)], finding.message) == (marked, message)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("execution: {backend: podman}", "execution: {backend: container}"),
        ("execution: {taskSize: XL}", "execution: {taskSize: xl}"),
        ("execution: {maxTurns: '10'}", "execution: {maxTurns: 10}"),
        ("metrics:\n  efficiency: off", "metrics:\n  efficiency: false"),
        ("test_command: make", "testCommand: make"),
        ("coverageThreshold: 80%", "coverageThreshold: 80"),
        ("staticAnalysis: ruff check .", "staticAnalysis:\n  - ruff check ."),
        ("staticAnalysis:\n  -ruff\n  -mypy", "staticAnalysis:\n  - ruff\n  - mypy"),
        ("tags:\n  * a\n  * b", "tags:\n  - a\n  - b"),
        ("tags:\n  1. a\n  2. b", "tags:\n  - a\n  - b"),
        ("tags:\n  - a\n  b\n  - c", "tags:\n  - a\n  - b\n  - c"),
        ("tags:\n  - It runs\n  on and on", "tags:\n  - It runs\n    on and on"),
        ("tags:\n  - a\n  -`total` is whole", 'tags:\n  - a\n  - "`total` is whole"'),
        ("tags\n  - a", "tags:\n  - a"),
        ("testCommand npm test", "testCommand: npm test"),
        ("execution\n  backend: local", "execution:\n  backend: local"),
        ("execution:\n  backend local", "execution:\n  backend: local"),
        ("execution:\n  backend local\n  trials: 2", "execution:\n  backend: local\n  trials: 2"),
        ("timeout: 5\n", "execution:\n  timeoutSeconds: 5\n"),
        ("execution: {timeout: 5}", "execution: {timeoutSeconds: 5}"),
        ("execution: local", "execution: {backend: local}"),
        ("metrics: [efficiency, toolUsage]", "metrics: {efficiency: true, toolUsage: true}"),
        ("metrics:\n- efficiency  # Why", "metrics:\n  efficiency: true  # Why"),
        ("backend: local  # Why\n", "# Why\nexecution:\n  backend: local\n"),
        ("execution: {maxTurns:3}", "execution: {maxTurns: 3}"),
        ("execution:\n  backend:local", "execution:\n  backend: local"),
        ("testCommand = make", "testCommand: make"),
        ("testCommand:make\nbuildCommand: b", "testCommand: make\nbuildCommand: b"),
        ("testCommand: 'make\nbuildCommand: it's", "testCommand: 'make'\nbuildCommand: it's"),
        ('testCommand: grep "a #b" c', "testCommand: 'grep \"a #b\" c'"),
        ("testCommand: [ -f x ] && make", 'testCommand: "[ -f x ] && make"'),
        ("execution: {model: a\ntestCommand: b", "execution: {model: a}\ntestCommand: b"),
        (
            "execution: {\n  model: 'a'\n  maxTurns: 1}",
            "execution: {\n  model: 'a',\n  maxTurns: 1}",
        ),
        ("execution:\n\tmodel: a\n\tmaxTurns: 1", "execution:\n  model: a\n  maxTurns: 1"),
        ("execution:\n  model: a\n\tmaxTurns: 1", "execution:\n  model: a\n  maxTurns: 1"),
        ("execution:\n  model: a\n   maxTurns: 1", "execution:\n  model: a\n  maxTurns: 1"),
        (" testCommand: a", "testCommand: a"),
        ("prompt: Go\n", ""),
        ("backend: local\n", "execution:\n  backend: local\n"),
        ("execution:\nmax_turns: 3\n", "execution:\n  maxTurns: 3\n"),
        ("model: a\nexecution:\n    maxTurns: 1", "execution:\n    model: a\n    maxTurns: 1"),
        ("model: a\nexecution: {maxTurns: 1}", "execution: {model: a, maxTurns: 1}"),
        ("execution:\n  staticAnalysis:\n    - a\n", "execution:\nstaticAnalysis:\n  - a\n"),
        ("execution: {maxTurns: 5, taskSize: xl}", "execution: {maxTurns: 5}"),
        ("execution:\n  taskSize: xl\n  maxTurns: 5", "execution:\n  maxTurns: 5"),
    ],
)
def test_a_fix_removes_its_finding(screen, wrong, right):
    (finding,) = told(screen, SUITE + wrong)
    assert after(screen, SUITE + wrong, finding) == SUITE + right
    assert told(screen, SUITE + right) == []


@pytest.mark.parametrize(
    "criterion",
    [
        *("Fix issue #42", "Fix #42 and #43", "Shows the # of items", "Is #fff", "#12 is fixed"),
        *("Returns: 404", "GET /a: returns: JSON", 'Returns {"ok": true}', "It ends with:"),
        *("!important rules stay", "! is shown", "!important: stays", "&nbsp is gone"),
        *("*.py is formatted", "*bold* is shown", "**All** pass", "*args", "@login guards it"),
        *("`make` works", "`a: b` is read", ">80% is covered", "[ ] Saved", "[WIP]", "% is shown"),
        *('"Add" is shown', "{id} is replaced", "@ is in C:\\dir, isn't it", "404"),
        *(".inf", ".NaN", "1e999", "null"),
    ],
)
def test_text_that_yaml_would_change_is_quoted(screen, criterion):
    text = f"{CRITERIA}{criterion}\n  - Next\n"
    (finding,) = told(screen, text)
    fixed = after(screen, text, finding)
    assert read_document(fixed).root.value["acceptanceCriteria"] == [criterion, "Next"]
    assert told(screen, fixed) == []


@pytest.mark.parametrize(
    ("wrong", "meant"),
    [
        ("'It's broken'", "It's broken"),
        (r'"match \d+"', r"match \d+"),
        ("Fix this: the total", "Fix this: the total"),
        ("@one\n  two  # note", "@one two"),
        ("one\n  and two: three", "one\nand two: three\n"),
        ("Fix it.\n  Important: keep the API.", "Fix it.\nImportant: keep the API.\n"),
        ("Fix it.\nImportant: keep the API.", "Fix it.\nImportant: keep the API.\n"),
        (
            "Fix it.\n  model: is slow\n  tags: too\n  Go",
            "Fix it.\nmodel: is slow\ntags: too\nGo\n",
        ),
        ("\n  Fix it.\n\n  Steps:\n  - a\n    b", "Fix it.\n\nSteps:\n- a\n  b\n"),
        ("|\nFix it.\n# Then\n  test.\n# A comment", "Fix it.\n# Then\n  test.\n"),
        ("|\n  Fix it.\nThen test.", "Fix it.\nThen test.\n"),
    ],
)
def test_a_prompt_is_mended_as_it_was_meant(screen, wrong, meant):
    text = f"prompt: {wrong}\nacceptanceCriteria: [a]\n"
    (finding,) = told(screen, text)
    assert read_document(after(screen, text, finding)).root.value["prompt"] == meant


@pytest.mark.parametrize(
    "criterion",
    [
        "It works # a note",
        "It works  #note",
        "It works #TODO",
        "In C# only",
        '"#1" #2',
        "&a A\n  - *a",
    ],
)
def test_ordinary_comments_and_anchors_are_left_alone(screen, criterion):
    assert told(screen, CRITERIA + criterion) == []


def test_an_item_that_is_indented_too_far_is_lined_up(screen):
    assert screen.fixed(CRITERIA + "a\n    - b", SUITE_FILE) == CRITERIA + "a\n  - b"


def test_quotes_are_not_offered_where_no_text_is_wanted(screen):
    (finding,) = told(screen, SUITE + "execution: backend: local")
    assert (finding.code, finding.fix) == ("SUITE_PARSE_FAILED", None)


def test_a_misspelt_required_key_is_one_error(screen):
    assert screen.fixed("promt: Go\nacceptanceCriteria: [a]", SUITE_FILE).startswith("prompt: Go")
    assert codes(screen, "promt: Go\nacceptanceCriteria: [a]") == ["SUITE_VALIDATION_FAILED"]


def test_a_key_that_is_cut_short_is_completed_only_if_its_value_fits(screen):
    assert screen.fixed("prompt: Go\ncriteria: [It works]\n", SUITE_FILE) == SUITE
    assert [found.fix for found in told(screen, SUITE + "size: big\ntimeout: long")] == [None] * 2


def test_a_key_of_the_format_below_the_prompt_is_only_out_of_line(screen):
    assert screen.fixed("prompt: Go\n  acceptanceCriteria: [It works]\n", SUITE_FILE) == SUITE


def test_a_blank_prompt_is_marked_on_its_key(screen):
    found = screen.underlined("prompt:\ntestCommand: pytest", SUITE_FILE)
    assert ("prompt", "prompt needs a value") in found


def test_no_is_a_word_and_merges_work(screen):
    assert (
        codes(screen, "prompt: no\nacceptanceCriteria: [a]\nexecution:\n  <<: {maxTurns: 5}") == []
    )


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("execution:\n  backend: /opt/agentbox", "execution:\n  agentboxPath: /opt/agentbox"),
        ("gatewayUrl: api.example.com/v1", "gatewayUrl: https://api.example.com/v1"),
        ("gatewayUrl: localhost:8787", "gatewayUrl: http://localhost:8787"),
        ("gatewayUrl: https:/example.com", "gatewayUrl: https://example.com"),
        (" judgeModel: a\ntestDir: zelda", "judgeModel: a\ntestDir: zelda"),
        ("```yaml\njudgeModel: a\n```", "\njudgeModel: a\n"),
    ],
)
def test_fixes_in_the_project_file(screen, wrong, right):
    (finding,) = told(screen, wrong, PROJECT_FILE)
    assert after(screen, wrong, finding) == right


def test_every_fault_of_a_file_shows_at_once(screen):
    text = (
        "\ufeffprompt: 'open 🛒\nacceptanceCriteria:\n  - @one\n  - fine\n  - Fix #2\n  - a: b: c\n"
        "stray words\nexecution:\n\tbackend: x\n<<<<<<< HEAD\na: 1\n=======\nb: 2\n>>>>>>> topic\n"
        "colour: red\n"
    )
    marked = [words for words, _ in screen.underlined(text, SUITE_FILE)]
    assert marked == ["'open", "@one", "#2", ":", "stray", "\t", "x", "<<<<<<< HEAD", "colour"]


def test_recovery_that_gives_up_says_so(screen):
    found = told(screen, CRITERIA + "@a\n  - " * 20_000 + "b")
    assert len(found) > 1
    assert "What follows is checked once this is mended" in found[-1].remedy


@pytest.mark.parametrize("text", ["", "# later\n", "# later", "---\n"])
def test_an_empty_suite_is_offered_a_whole_one(screen, text):
    (finding,) = (found for found in told(screen, text) if found.fix)
    assert told(screen, after(screen, text, finding)) == []


@pytest.mark.parametrize(
    "text",
    [
        "testCommand: make",
        "staticAnalysis: [ruff]\nmetrics:\n",
        "complexityThreshold: 0\nmetrics:\n  complexity: false",
        "buildCommand: make\nmetrics: {efficiency: true}",
    ],
)
def test_a_setting_whose_metric_is_off(screen, text):
    assert codes(screen, SUITE + text) == ["METRIC_OFF"]
    assert codes(screen, screen.fixed(SUITE + text, SUITE_FILE)) == []


def test_a_metric_of_the_project_with_nothing_to_measure_shows_on_the_suite(screen):
    assert codes(screen, "metrics: {codeQuality: true}", PROJECT_FILE) == []
    assert codes(screen, SUITE) == ["NOTHING_TO_MEASURE"]
    assert codes(screen, SUITE + "staticAnalysis: [ruff]") == []
    assert codes(screen, SUITE + "metrics: {codeQuality: false}") == []
    assert codes(screen, SUITE + "static_analysis: [ruff]") == ["UNKNOWN_KEY"]


def test_a_lock_file_asks_for_a_setup_command(screen):
    for name in ("package.json", "package-lock.json"):
        (screen.root / name).write_text("{}")
    text = GRADED + "testCommand: npm test\n"
    assert screen.fixed(text, SUITE_FILE) == text + "setupCommand: npm ci\n"
    assert codes(screen, text + "setupCommand: npm ci\n") == []
    screen.open("setupCommand: npm ci", PROJECT_FILE)
    assert codes(screen, text) == []


def test_a_task_must_name_an_evaluation(screen):
    screen.open("{}", ".zelda/runs/basket-1/result.json")
    text = "id: a\ncreated_at: b\nstatus: c\ntasks:\n  - task_id: basket-1\n  - task_id: "
    assert codes(screen, text + "gone", RUN_FILE) == ["TASK_NOT_FOUND"]
    assert screen.fixed(text + "bask", RUN_FILE) == text + "basket-1"


def test_a_test_dir_without_suites(screen):
    (screen.root / "evals").mkdir()
    assert codes(screen, "testDir: evals", PROJECT_FILE) == ["NO_SUITES"]


@pytest.mark.parametrize("text", [SUITE, "colour: red"])
def test_a_misnamed_file_in_test_dir_never_runs(screen, text):
    (finding,) = screen.findings(text, "zelda/Test_basket.yml")
    assert (finding.code, "test-basket.yaml" in finding.remedy) == ("SUITE_MISNAMED", True)


@pytest.mark.parametrize("folder", [".", "tests"])
def test_in_a_shared_folder_only_what_reads_as_a_suite_is_misnamed(screen, folder):
    screen.open(f"testDir: {folder}", PROJECT_FILE)
    screen.open("", f"{folder}/conftest.py")
    assert screen.open("services: {}", f"{folder}/compose.yaml")[0] is None
    assert codes(screen, SUITE, f"{folder}/basket.yaml") == ["SUITE_MISNAMED"]


def test_a_project_s_sources_leave_out_the_runs_that_zelda_wrote(screen):
    own = ".zelda/runs/RUN-20260115-002"
    for file in (RUN_FILE, f"{own}/run.yaml", f"{own}/plan.json", "zelda/a.yaml", "zelda/b/c.yaml"):
        screen.open("", file)
    assert [source.path for source in sources_of(screen.root / PROJECT_FILE)] == [
        screen.root / file
        for file in (PROJECT_FILE, "zelda/a.yaml", "zelda/test-other.yaml", RUN_FILE)
    ]


@pytest.mark.parametrize("text", ["", "# later\n"])
def test_an_empty_suite_lacks_its_two_keys(screen, text):
    messages = {finding.message for finding in screen.findings(text, SUITE_FILE)}
    assert messages == {"prompt is missing", "acceptanceCriteria is missing"}


def test_a_run_file_is_checked_against_its_own_schema(screen):
    text = "id: a\ncreated_at: 2026-01-15\nstatus: pending\ntasks:\n  - task_id: 7"
    assert screen.underlined(text, RUN_FILE) == [("7", "tasks.0.task_id must be text")]


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        ("nowhere", "does not exist"),
        ("~nobody-has-this-name/box", "does not exist"),
        ("zelda", "is a folder"),
        (PROJECT_FILE, "is not executable"),
    ],
)
def test_an_unusable_agentbox_path_is_explained(screen, path, fault):
    found = screen.underlined(f"execution:\n  agentboxPath: {path}")
    assert found == [(path, f"Configured agentboxPath {fault}: {path}")]


def test_agentbox_is_never_started(screen):
    program = screen.root / "box"
    program.write_text(f"#!/bin/sh\ntouch '{screen.root}/started'\n")
    program.chmod(0o755)
    assert screen.findings("execution:\n  agentboxPath: box") == []
    assert not (screen.root / "started").exists()


@pytest.mark.parametrize(("backend", "severity"), [("container", "error"), ("local", "warning")])
def test_agentbox_matters_only_to_containers(screen, backend, severity):
    screen.open(f"execution: {{backend: {backend}, maxTurns: wrong}}", PROJECT_FILE)
    (finding,) = screen.findings(SUITE + "execution: {agentboxPath: nowhere}", SUITE_FILE)
    assert finding.severity == severity


def test_a_second_project_file_is_told_that_it_is_ignored(screen):
    (finding,) = screen.findings("judgeModel: opus", "zelda.yaml")
    assert (finding.code, finding.severity) == ("FILE_SHADOWED", "warning")


def test_a_missing_test_dir_is_marked(screen):
    assert screen.underlined("testDir: evals") == [
        ("evals", "the folder for suites does not exist: evals")
    ]


@pytest.mark.parametrize("file", [".github/workflows/test-ci.yaml", "run.yaml", "zelda/a/b.yaml"])
def test_other_yaml_files_are_not_ours(screen, file):
    assert identify(screen.root / file) is None


def test_a_faulty_project_file_still_names_its_suites(screen):
    screen.open("testDir: evals\njudgeModel: 4\nsetupPaths: [1, 2]", PROJECT_FILE)
    assert identify(screen.root / "evals/test-a.yml").kind.name == "suite"


def test_a_flood_of_warnings_is_cut_short_and_hides_no_error(screen):
    text = "".join(f"key{number}: 1\n" for number in range(1000)) + "judgeModel: 4"
    assert [found.severity for found in screen.findings(text)] == [
        *["warning"] * 200,
        "error",
        "info",
    ]
