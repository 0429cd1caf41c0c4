"""The parts of the extension that only turn text into text, run in Node without VS Code."""

import json
import re
import subprocess

import pytest

from tests.surroundings import REPOSITORY, require
from zelda.commands.authoring.new import blank_suite
from zelda.config.project import load_project

pytestmark = pytest.mark.surroundings
CLIENT = REPOSITORY / "client-vscode"
MANIFEST = json.loads((CLIENT / "package.json").read_text("utf-8"))["contributes"]


def results(module, function, *arguments):
    """Calls a function once with each argument."""
    program = (
        f'import {{ {function} }} from "./src/{module}";'
        f"const found = {json.dumps(arguments)}.map((one) => {function}(one));"
        "console.log(JSON.stringify(found.map((it) => it.message ?? it)));"
    )
    options = ["--bundle", "--platform=node", "--alias:vscode-languageclient=vscode-jsonrpc"]
    for command in ([CLIENT / "node_modules/.bin/esbuild", *options], [require("node")]):
        program = subprocess.check_output(command, input=program, cwd=CLIENT, encoding="utf-8")
    return json.loads(program)


def test_whatever_is_typed_gives_a_name_that_the_server_takes(tmp_path):
    typed = {
        "fix the rounding": "fix-the-rounding",
        "Don't round: twice!": "dont-round-twice",
        "test-V1.2.yaml": "V1.2",
        "../Größe 買い物": "größe-買い物",
        "long " * 20: "-".join(["long"] * 12),
    }
    assert results("wording", "suiteName", *typed, "?!") == [*typed.values(), ""]
    (tmp_path / "zelda.config.yaml").touch()
    for name in typed.values():
        assert blank_suite(load_project(tmp_path), name).name == name


def test_remedies_name_commands_that_the_editor_has():
    said = ["Go on with `zelda resume RUN-1`.", "See `zelda doctor`, or `zelda clean`."]
    assert results("wording", "inEditorWords", *said) == [
        "Go on with “Zelda Runs: Resume”.",
        "See “Zelda: Detect runtime”, or `zelda clean`.",
    ]
    named = re.findall(r'"Zelda(?: Runs)?: (.+?)"', (CLIENT / "src/wording.ts").read_text("utf-8"))
    assert set(named) <= {command["title"].rstrip("…") for command in MANIFEST["commands"]}


def test_an_index_that_is_down_is_named():
    stdout = ["Looking in indexes: https://mirror.example/simple"]
    none = "ERROR: Could not find a version that satisfies the requirement a (from versions: none)"
    failures = [none, "ERROR: HTTP error 503 while getting https://mirror.example/a.whl"]
    outcomes = [{"stdout": stdout, "stderr": [line], "cause": line} for line in failures]
    for message in results("install/pip", "explainPip", *outcomes):
        assert "the package index https://mirror.example/simple" in message


def test_no_step_of_the_walkthrough_is_ticked_by_a_command_that_was_only_started():
    sources = "".join(file.read_text("utf-8") for file in (CLIENT / "src").rglob("*.ts"))
    steps = MANIFEST["walkthroughs"][0]["steps"]
    assert [step["id"] for step in steps[:2]] == ["check", "audit"]
    for step in steps:
        assert step["completionEvents"] == [f"onContext:zelda.done.{step['id']}"]
        assert f'tick("{step["id"]}")' in sources
