import subprocess

import pytest

from tests.machine import write
from zelda.commands.authoring.init_devcontainer import EXTENSION, add_to_devcontainer
from zelda.errors import Code, ZeldaError
from zelda.yamldoc.jsonc import read_jsonc

FILE = ".devcontainer/devcontainer.json"
GIT = {"url": "https://me:token@example.com/z.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}


def added(folder, text, origin=GIT):
    return add_to_devcontainer(write(folder, {FILE: text}), origin).read_bytes().decode()


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        "\ufeff{\r\n}\r\n",
        '// Ours\n{\n\t"image": "a//b" // why, and how\n\t// "remoteUser": "root"\n}\n',
        '{"postCreateCommand": /* first */ "npm ci", "customizations": {"vscode": {}},}',
        '{"postCreateCommand": ["npm", "ci"], "customizations": {"codespaces": {}}}',
        '{"postCreateCommand": {"zelda": "b"}, "customizations": {"vscode": {"extensions": [\n'
        '  "a.b", // one\n]}}}',
    ],
)
def test_it_only_adds_and_only_once(tmp_path, text):
    after = added(tmp_path, text)

    rest = iter(after)
    assert all(character in rest for character in text)
    value = read_jsonc(after).value
    assert value["customizations"]["vscode"]["extensions"][-1] == EXTENSION
    *theirs, ours = value["postCreateCommand"].values()
    assert "'zelda-eval @ git+https://example.com/z.git@abc'" in ours
    assert len(theirs) == ("postCreateCommand" in text)
    assert added(tmp_path, after) == after


def test_new_lines_follow_the_files_indentation(tmp_path):
    lines = added(tmp_path, '{\r\n\t"image": "a" // why\r\n}\r\n').split("\r\n")
    assert lines[1] == '\t"image": "a", // why'
    assert [line[:6] for line in lines[2:]] == ['\t"post', '\t"cust', "}", ""]


@pytest.mark.parametrize("origin", [{}, {"url": "file:///home/me/zelda", "dir_info": {}}])
def test_without_an_address_the_step_asks_for_a_wheel(tmp_path, origin):
    step = read_jsonc(added(tmp_path, "{}", origin)).value["postCreateCommand"]["zelda"]
    done = subprocess.run(["sh", "-c", step], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "put its wheel" in done.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [("{\n  a}", ":2:3:"), ("[]", "object"), ('{"customizations": 1}', "customizations is not")],
)
def test_a_broken_file_is_left_alone(tmp_path, text, words):
    with pytest.raises(ZeldaError, match=words) as raised:
        added(tmp_path, text)
    assert raised.value.code == Code.DEVCONTAINER_INVALID and (tmp_path / FILE).read_text() == text
