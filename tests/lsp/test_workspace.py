"""Diagnostics across a workspace, in a client that watches no files."""

import pytest

from tests.lsp.wire import Wire
from tests.machine import SCRIPTS, write

pytestmark = pytest.mark.flow
PROJECT = "metrics: {requirementFulfillment: true}\n"
GOOD = "prompt: Go\nacceptanceCriteria: [It works]\n"
BAD = GOOD + "execution: {backend: docker}\n"
INVALID = ["SUITE_VALIDATION_FAILED"]


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "my 買い物", {"zelda.config.yaml": PROJECT, "zelda/test-ok.yaml": GOOD})


def server(*folders, **options):
    return Wire([SCRIPTS / "zelda-lsp"], folders, **options)


def shows(wire, expected):
    wanted = {path.as_uri(): codes for path, codes in expected.items()}
    wire.until(lambda: wire.showing() == wanted)


def test_unopened_files_of_several_projects_are_checked(root):
    other = {"p/zelda.yaml": f"{PROJECT}testDir: evals", "p/evals/test-b.yml": BAD}
    strangers = {"node_modules/x/zelda.yaml": "nonsense", ".github/test-ci.yaml": "on: ["}
    write(root, {"zelda/test-a.yaml": BAD, **other, **strangers})
    with server(root) as wire:
        shows(wire, {root / "zelda/test-a.yaml": INVALID, root / "p/evals/test-b.yml": INVALID})

        event = {"added": [], "removed": [{"uri": root.as_uri(), "name": ""}]}
        wire.notify("workspace/didChangeWorkspaceFolders", event=event)
        shows(wire, {})


def test_changes_on_disk_are_followed(root):
    first, second = root / "zelda/test-a.yaml", root / "zelda/test-b.yaml"
    write(root, {first: BAD, "evals/test-c.yaml": BAD})
    with server(root) as wire:
        shows(wire, {first: INVALID})
        first.rename(second)
        shows(wire, {second: INVALID})
        second.write_text(GOOD)
        shows(wire, {})
        write(root, {"zelda.config.yaml": f"{PROJECT}testDir: evals"})
        shows(wire, {root / "evals/test-c.yaml": INVALID})
        (root / "zelda.config.yaml").unlink()
        shows(wire, {})


def test_unopened_suites_follow_the_unsaved_project_file(root):
    project = (root / "zelda.config.yaml").as_uri()
    write(root, {"evals/test-c.yaml": BAD})
    with server(root) as wire:
        wire.open(project, f"{PROJECT}testDir: evals")
        shows(wire, {root / "evals/test-c.yaml": INVALID})
        wire.notify("textDocument/didClose", textDocument={"uri": project})
        shows(wire, {})


def test_a_check_under_way_does_not_bring_back_a_deleted_file(root):
    file, last = root / "zelda/test-a.yaml", root / "zelda/test-z.yaml"
    write(root, {file: BAD})
    with server(root) as wire:
        wire.open(file.as_uri(), BAD)
        shows(wire, {file: INVALID})
        wire.change(file.as_uri(), 1, {"text": BAD + "\n"})
        file.unlink()
        wire.notify("workspace/didChangeWatchedFiles", changes=[{"uri": file.as_uri(), "type": 3}])
        last.write_text(BAD)  # Its findings come at the end of a new pass over the project.
        shows(wire, {last: INVALID})


def test_a_burst_of_keystrokes_is_checked_as_a_few_and_ends_on_the_last(root):
    uri = (root / "zelda/test-ok.yaml").as_uri()
    long = "prompt: Go\nacceptanceCriteria:\n" + "".join(f"  - Item {n}\n" for n in range(3000))
    with server(root) as wire:
        wire.open(uri, long)
        for version in range(1, 201):
            wire.change(uri, version, {"text": long + "x" * (200 - version)})
        wire.until(lambda: any(sent.get("version") == 200 for sent in wire.published))

    versions = [sent["version"] for sent in wire.published if sent["uri"] == uri]
    assert versions == sorted(versions) and len(versions) < 100 and not wire.showing()


def test_completion_does_not_wait_for_a_large_project(root):
    write(root, {f"zelda/test-{number}.yaml": BAD for number in range(1000)})
    uri = (root / "zelda/test-ok.yaml").as_uri()
    with server(root) as wire:
        wire.open(uri, GOOD + "execution: {backend: }")
        wire.until(lambda: len(wire.diagnostics) > 5)
        assert wire.complete(uri, 2, 21) == ["container", "local"]
        assert len(wire.diagnostics) < 900
        wire.until(lambda: len(wire.diagnostics) == 1001)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 43), ("utf-16", 35)])
@pytest.mark.parametrize("opened", [True, False])
def test_ranges_with_a_bom_crlf_emoji_cjk_and_a_line_separator(root, encoding, column, opened):
    text = "\ufeff# \u2028\r\nexecution: {model: 🛒買\u2028物, backend: docker}\r\n"
    file = write(root, {"zelda.config.yaml": text}) / "zelda.config.yaml"
    with server(root, encoding=encoding) as wire:
        if opened:
            wire.open(file.as_uri(), text)
        wire.until(lambda: any(("version" in sent) == opened for sent in wire.published))

    start, end = ({"line": 1, "character": at} for at in (column, column + 6))
    errors = [found for found in wire.diagnostics[file.as_uri()] if found["severity"] == 1]
    assert [found["range"] for found in errors] == [{"start": start, "end": end}]


def test_a_uri_with_a_drive_letter_is_answered_in_the_clients_spelling():
    uri = "file:///c%3A/My%20Work/zelda.config.yaml"
    with server() as wire:
        wire.open(uri, "execution: {backend: docker}")
        wire.until(lambda: "CONFIG_VALIDATION_FAILED" in wire.showing().get(uri, []))
        assert wire.complete(uri, 0, 21) == ["container", "local"]


def test_a_set_up_file_is_checked_as_it_is_typed_without_a_project(tmp_path):
    file = write(tmp_path, {"CLAUDE.md": "", "docs/a.md": "A"}) / "CLAUDE.md"
    with server(tmp_path) as wire:
        wire.open(file.as_uri(), "@docs/b.md")
        shows(wire, {file: ["IMPORT_NOT_LOADED"]})
        assert wire.complete(file.as_uri(), 0, 6) == ["a.md"]
        wire.change(file.as_uri(), 1, {"text": "@docs/a.md"})
        shows(wire, {})
        (tmp_path / "docs/a.md").unlink()
        shows(wire, {file: ["IMPORT_NOT_LOADED"]})
