"""Drafts expectations in a terminal, and shows a comparison of one on its line."""

import pytest
import yaml

from tests.lsp.wire import Wire
from tests.machine import DONE, LOCAL, SCRIPTS, bash, eventually, write
from zelda.agents.scripted.script import Step

pytestmark = pytest.mark.flow

RULES = "# Rules\nNever edit `gen/`.\nLeave no TODO behind.\n"
DRAFTS = [
    {"line": 1, "name": "no-todo", "instruction": "no TODO", "never": {"add": "TODO"}},
    {"line": 1, "name": "invented", "must": {"run": "make tidy"}},
]


def test_the_model_drafts_only_after_a_yes_and_the_file_keeps_its_text(machine):
    answer = Step(tool="StructuredOutput", input={"drafts": DRAFTS})
    model = machine.serve(lambda request: answer)
    project = machine.project({"CLAUDE.md": RULES})
    file, own = project / "zelda.config.yaml", b"\xef\xbb\xbf# Mine\r\ntestDir: suites\r\n"
    file.write_bytes(own)

    def names():
        return [one["name"] for one in yaml.safe_load(file.read_bytes())["expect"]]

    assert "Nothing was sent" in machine.zelda(project, "draft").err
    assert (names(), model.requests) == (["leave-gen"], [])

    assert "does not name 'make tidy'" in machine.zelda(project, "draft", "--yes").err
    assert names() == ["leave-gen", "no-todo"]
    assert "[1] Leave no TODO behind." in model.heard()
    assert file.read_bytes().startswith(own)


def test_a_comparison_shows_on_its_line_and_goes_stale_with_it(machine):
    machine.serve(cases=[{"when": "Greet first", "agent": [bash("echo hi"), DONE]}])
    expect = "\nexpect: [{name: greets, instruction: Greet first, must: {run: echo hi}}]\n"
    files = {"CLAUDE.md": "# Rules\nBe brief.\n", "zelda.config.yaml": LOCAL + expect}
    project = machine.project(files | {"zelda/test-a.yaml": "prompt: Go\ntestCommand: 'true'\n"})
    text = "# Rules\nBe brief.\n# Manners\nGreet first.\n"
    write(project, {"CLAUDE.md": text})
    machine.zelda(project, "run", "--against", "HEAD", "--trials", "1")

    uri = (project / "CLAUDE.md").as_uri()
    with Wire([SCRIPTS / "zelda-lsp"], [project], env=machine.env) as wire:

        def hints():
            whole = {"start": {"line": 0, "character": 0}, "end": {"line": 9, "character": 0}}
            found = wire.request("textDocument/inlayHint", textDocument={"uri": uri}, range=whole)
            return [(hint["position"]["line"], hint["label"]) for hint in found]

        wire.open(uri, text)
        assert eventually(hints) == [(3, "1/1 with it, 0/1 without")]
        rule = write(project, {".claude/rules/new.md": "Skip it.\n"}) / ".claude/rules/new.md"
        assert hints() == [(3, "stale: 1/1 with it, 0/1 without")]
        rule.unlink()
        wire.change(uri, 1, {"text": "\n" + text.replace("first.", "first, always.")})
        assert hints() == [(4, "stale: 1/1 with it, 0/1 without")]
    assert not machine.cached("audits/*")
