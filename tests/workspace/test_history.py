import http.server
import threading

import pytest

from tests.machine import commit_all, git, write
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import ZeldaError
from zelda.process import execute
from zelda.workspace.project_snapshot import snapshot_project


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ZELDA_CACHE_DIR", str(tmp_path / "cache"))


async def starts(root, *suites):
    """The files that each suite's agent would get, and what was said on the way."""
    start, said, found = (
        await snapshot_project(load_project(root), DEFAULT_AGENT.layout, execute),
        [],
        [],
    )
    with start.history(said.append) as history:
        for keys in suites:
            suite = ResolvedSuite(name="a", prompt="a", acceptance_criteria=["a"], **keys)
            entries = await start.store.entries(
                (await start.provenance(suite, history)).workspace_tree
            )
            contents = await start.store.read_blobs([entry.blob for entry in entries.values()])
            found.append(
                {path: text.decode() for path, text in zip(entries, contents, strict=True)}
            )
    return found, said


async def test_a_ref_gives_its_code_with_the_working_trees_set_up(tmp_path):
    old = {"code": "old", "package.json": "old", "CLAUDE.md": "old", ".claude/rules/gone.md": ""}
    root = commit_all(
        write(tmp_path / "p", {"zelda.yaml": "", "zelda/test-old.yaml": "", ".env": "", **old})
    )
    git(root, "rm", "-q", ".claude/rules/gone.md", "zelda/test-old.yaml")
    new = {"CLAUDE.md": "@package.json @docs/style.md", "docs/style.md": "new"}
    commit_all(write(root, {"code": "new", "package.json": "new", **new}))
    index = (root / ".git/index").read_bytes()

    (files,), _ = await starts(root, {"ref": "HEAD~1"})

    assert files == {"zelda.yaml": "", "code": "old", "package.json": "old", **new}
    assert (root / "code").read_text() == "new" and (root / ".git/index").read_bytes() == index


async def test_a_refs_submodule_and_filtered_files_arrive_as_content(tmp_path):
    library = commit_all(write(tmp_path / "library", {"lib": "old"}))
    root = commit_all(
        write(
            tmp_path / "p", {"zelda.yaml": "", ".gitattributes": "big filter=x", "big": "pointer"}
        )
    )
    git(root, "submodule", "add", "-q", str(library), "vendor")
    commit_all(root)
    commit_all(write(root / "vendor", {"lib": "new"}))
    git(root, "config", "filter.x.smudge", "printf content")

    (files,), _ = await starts(root, {"ref": "main"})

    assert (files["vendor/lib"], files["big"]) == ("old", "content")


async def test_a_repo_is_cloned_once_and_gets_the_projects_set_up_at_its_root(tmp_path):
    other = commit_all(write(tmp_path / "other", {"code": "main", "CLAUDE.md": "theirs"}))
    git(other, "switch", "-qc", "topic")
    commit_all(write(other, {"code": "topic"}))
    git(other, "switch", "-q", "main")
    commit_all(write(tmp_path / "mono", {"evals/zelda.yaml": "", "evals/CLAUDE.md": "ours"}))

    repo = {"repo": "../../other"}
    found, said = await starts(tmp_path / "mono/evals", repo, {**repo, "ref": "topic"})

    assert found == [{"code": branch, "CLAUDE.md": "ours"} for branch in ("main", "topic")]
    assert said == ["Cloning ../../other"] and not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize(
    ("keys", "in_git", "code"),
    [
        ({"ref": "nope"}, True, "REF_NOT_FOUND"),
        ({"ref": "--all"}, True, "REF_NOT_FOUND"),
        ({"ref": "main"}, False, "REF_NOT_FOUND"),
        ({"repo": "nowhere"}, True, "CLONE_FAILED"),
    ],
)
async def test_what_cannot_be_found_has_a_code(tmp_path, keys, in_git, code):
    root = write(tmp_path / "p", {"zelda.yaml": ""})
    with pytest.raises(ZeldaError) as refused:
        await starts(commit_all(root) if in_git else root, keys)
    assert refused.value.code == code


async def test_a_repo_that_wants_a_password_never_prompts(tmp_path, monkeypatch):
    class Locked(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    prompt = write(tmp_path, {"prompt": f"#!/bin/sh\ntouch {tmp_path}/asked"}) / "prompt"
    prompt.chmod(0o755)
    for name in ("GIT_ASKPASS", "SSH_ASKPASS"):
        monkeypatch.setenv(name, str(prompt))
    monkeypatch.setenv("HOME", str(tmp_path))
    with http.server.HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(ZeldaError) as refused:
            url = f"http://a-token@127.0.0.1:{server.server_port}/r.git"
            await starts(write(tmp_path / "p", {"zelda.yaml": ""}), {"repo": url})
        server.shutdown()

    assert refused.value.code == "CLONE_FAILED" and "a-token" not in refused.value.message
    assert not (tmp_path / "asked").exists()
