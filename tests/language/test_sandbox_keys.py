import pytest

from tests.language.screen import SUITE, SUITE_FILE
from tests.machine import commit_all, git, write
from zelda.agents.registry import DEFAULT_AGENT
from zelda.commands.check import check
from zelda.config.project import load_project, load_suites
from zelda.errors import ZeldaError
from zelda.sandbox.devcontainer.definition import find_definition

INVALID = "SUITE_VALIDATION_FAILED"


@pytest.fixture
def root(tmp_path):
    files = {"zelda.config.yaml": "", ".mcp.json": '{"mcpServers": {"docs": {"command": "x"}}}'}
    git(commit_all(write(tmp_path / "repository", files)), "tag", "v1.0")
    return tmp_path / "repository"


def found(root, text):
    return [one.finding for one in check([], write(root, {SUITE_FILE: SUITE + text}))]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("execution: {image: a, agentboxPath: /bin/sh}", INVALID),
        ("execution: {image: a, agentboxPath: '', devcontainer: false}", None),
        ("execution: {devcontainer: true}", "DEVCONTAINER_NOT_FOUND"),
        ("execution: {devcontainer: true}\nref: main", None),
        ("execution: {env: [A=1]}", INVALID),
        ("execution: {env: [NPM_TOKEN, ANTHROPIC_API_KEY]}", "VARIABLE_WITHHELD"),
        ("execution: {mcpServers: [docs, tickets]}", "MCP_SERVER_UNKNOWN"),
        ("execution: {requireContainer: true, backend: local}", "REQUIRE_CONTAINER_IGNORED"),
        ("execution: {requireContainer: true}", None),
        ("repo: ../absent", "CLONE_FAILED"),
        ("repo: git@example.com:a/b.git\nref: theirs", None),
        ("repo: .\nref: mian", "REF_NOT_FOUND"),
        ("ref: v2.0", "REF_NOT_FOUND"),
        *((f"ref: {ref}", None) for ref in ("v1.0", "heads/main", "main~2", "abc123f", "HEAD")),
    ],
)
def test_findings(root, text, code):
    assert [finding.code for finding in found(root, text)] == [code] * bool(code)


@pytest.mark.parametrize("keys", ["image: a, devcontainer: true", "env: [A=1]"])
def test_a_run_refuses_the_same(root, keys):
    write(root, {SUITE_FILE: SUITE + f"execution: {{{keys}}}"})
    with pytest.raises(ZeldaError) as refused:
        load_suites(load_project(root))
    assert refused.value.code == INVALID


@pytest.mark.parametrize(
    ("keys", "meant"),
    [("env: [A=1]", "A"), ("mcpServers: [doc]", "docs"), ("devcontainer: yes", "true")],
)
def test_fixes(root, keys, meant):
    (finding,) = found(root, f"execution: {{{keys}}}")
    assert finding.fix.edits[0].text == meant


def test_switching_the_devcontainer_off_keeps_the_projects_image(root):
    suite = SUITE + "execution: {devcontainer: false}"
    write(root, {"zelda.config.yaml": "execution: {image: a}", SUITE_FILE: suite})
    assert load_suites(load_project(root))[0].execution.image == "a"


@pytest.mark.parametrize(
    ("setting", "file"),
    [
        (True, ".devcontainer/devcontainer.json"),
        (True, ".devcontainer.json"),
        ("tools", "tools/devcontainer.json"),
        ("tools", "tools/.devcontainer.json"),
        ("tools/devcontainer.json", "tools/devcontainer.json"),
    ],
)
def test_a_devcontainer_that_a_run_finds_is_no_finding(root, setting, file):
    assert find_definition(setting, write(root, {file: "{}"}), root).file == root / file
    assert found(root, f"execution: {{devcontainer: {setting}}}") == []


def test_what_is_said_to_be_withheld_is():
    reserved = dict.fromkeys(DEFAULT_AGENT.program.reserved_variables, "value")
    assert reserved and DEFAULT_AGENT.no_credentials({}).withheld_from(reserved) == {}


def test_a_devcontainer_is_a_boolean_or_a_path(root, screen):
    (finding,) = found(root, "execution: {devcontainer: 3}")
    assert finding.message == "execution.devcontainer must be true, false or a path"
    screen.open("{}", "tools/devcontainer.json")
    assert {"true", "false", "tools/"} <= set(screen.completions("execution: {devcontainer: $0}"))


def test_server_names_complete(screen):
    screen.open('{"mcpServers": {"docs": {"command": "x"}}}', ".mcp.json")
    assert list(screen.completions("execution: {mcpServers: [$0]}")) == ["docs"]
