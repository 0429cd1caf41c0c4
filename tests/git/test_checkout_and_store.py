"""The adapter against the real git, and against its captured words for what is hard to stage."""

import os

import pytest

from tests.machine import commit_all, git, write
from zelda.errors import ZeldaError
from zelda.git import Checkout, Entry, Head, Store, git_version
from zelda.process import Completed, execute

# As git 2.39.5 prints them.
DUBIOUS = "fatal: detected dubious ownership in repository at '/work/shop'\n"
MISSING = "[Errno 2] No such file or directory: 'git'"


def replaying(done):
    async def replay(command):
        return done

    return replay


async def test_the_version():
    assert await git_version(replaying(Completed(0, b"git version 2.39.5\n"))) == "2.39.5"


@pytest.mark.parametrize(
    ("done", "code", "words"),
    [
        (Completed(None, stderr=MISSING), "GIT_NOT_FOUND", "PATH"),
        (Completed(128, stderr=DUBIOUS), "GIT_FAILED", "dubious ownership"),
        (Completed(None, timed_out=True), "GIT_FAILED", "too long"),
    ],
)
async def test_a_git_that_fails_is_not_taken_for_no_repository(tmp_path, done, code, words):
    with pytest.raises(ZeldaError, match=words) as refused:
        await Checkout.around(tmp_path, replaying(done))
    assert refused.value.code == code


async def test_uncommitted_paths_are_the_changed_new_and_deleted_among_those_asked_for(tmp_path):
    commit_all(write(tmp_path, {"a/same": "", "a/edited": "", "a/gone": "", "other": ""}))
    (write(tmp_path, {"a/edited": "1", "a/new/é f": "", "other": "1"}) / "a/gone").unlink()
    changed = await Checkout(tmp_path, execute).uncommitted(["a"])
    assert sorted(changed) == ["a/edited", "a/gone", "a/new/é f"]


async def test_what_was_committed_since_a_branch_forked(tmp_path):
    base = git(commit_all(write(tmp_path, {"a/same": ""})), "rev-parse", "HEAD")
    git(tmp_path, "branch", "trunk")
    checkout = Checkout(commit_all(write(tmp_path, {"a/é f": "", "other": ""})), execute)
    assert await checkout.fork_point(["nope", "trunk"]) == base
    assert await checkout.fork_point(["nope"]) is None
    assert await checkout.committed_since(base, ["a"]) == ["a/é f"]


async def test_a_merge_says_whether_it_was_clean(tmp_path):
    (store := Store(tmp_path, execute)).create()
    assert await store.merge(b"1\nb\nc\n", b"a\nb\nc\n", b"a\nb\n3\n") == (b"1\nb\n3\n", True)
    assert not (await store.merge(b"1\n", b"a\n", b"2\n"))[1]


async def test_a_checkout(tmp_path):
    assert await Checkout.around(tmp_path, execute) is None
    git(write(tmp_path, {".gitignore": "out/", "out/a": "", "src/a": "1"}), "init", "-qb", "main")
    assert await Checkout.around(tmp_path / "out", execute) is None
    checkout = await Checkout.around(tmp_path / "src", execute)

    assert await checkout.head() == Head(None, "main", dirty=True)
    assert (await checkout.files(), await checkout.ignored()) == ([".gitignore", "src/a"], ["out/"])
    commit = git(commit_all(tmp_path), "rev-parse", "HEAD")
    assert (await checkout.resolve("main"), await checkout.resolve("nope")) == (commit, None)

    clone = Checkout(tmp_path / "out/clone", execute)
    await clone.clone_from(str(tmp_path))
    await clone.switch(commit)
    assert await clone.head() == Head(commit, None, dirty=False)
    assert "src/a" in await clone.export(commit, tmp_path / "out", tmp_path / "out/index")
    assert (tmp_path / "out/src/a").read_text() == "1"


async def test_a_store(tmp_path):
    files = write(tmp_path / "files", {"a": "1\r\n", ".gitignore": "x", "x": ""})
    store, other = (
        Store(tmp_path / "store", execute).over(files),
        Store(tmp_path / "other", execute),
    )
    for _ in range(2):
        store.create()
    await store.add(await store.untracked())
    first = await store.write_tree()
    assert (await store.indexed(), await store.ignored()) == ([".gitignore", "a"], ["x"])

    write(files, {"a": "2\r\n"})
    await store.add_changes()
    await store.put({".gitignore": None, "b": Entry("100755", await store.write_blob(b"\0"))})
    store.keep(second := await store.write_tree())
    assert list(await store.changes(first, second)) == [".gitignore", "a", "b"]

    other.create(borrow=store.folder)
    await store.pack([await store.commit(first, "First")], other.incoming_pack)
    await other.index_incoming_pack()
    copy = other.over(write(tmp_path / "copy", {"untracked": ""}))
    await copy.check_out(first)
    await copy.apply(await store.diff(first, second))
    assert (tmp_path / "copy/a").read_bytes() == b"2\r\n" and os.access(
        tmp_path / "copy/b", os.X_OK
    )

    await store.read_tree(first)
    entries = await store.entries(await store.write_tree())
    assert await store.read_blobs([entry.blob for entry in entries.values()]) == [b"x", b"1\r\n"]
    assert not entries["a"].is_submodule


async def test_the_log_is_read_whatever_the_message_and_the_configuration(tmp_path):
    commit_all(write(tmp_path, {"old": "1\n", "app/kept": "1\n"}), ":100644 like a file")
    first = git(tmp_path, "rev-parse", "HEAD")
    commit_all(tmp_path, "Nothing")
    (tmp_path / "old").unlink()
    commit_all(write(tmp_path, {":a\tb\n": b"\0", "app/kept": "2\n3\n"}), "Süß\n\nBody")
    git(tmp_path, "config", "i18n.logOutputEncoding", "latin1")
    git(tmp_path, "config", "color.ui", "always")
    checkout = Checkout(tmp_path, execute)

    last, empty, root = await checkout.recent_commits("", 10)

    assert (root.id, root.parent, empty.parent, empty.files) == (first, None, first, {})
    assert (last.message, root.message) == ("Süß\n\nBody\n", ":100644 like a file\n")
    assert {path: bool(entry) for path, entry in last.files.items()} == {
        ":a\tb\n": True,
        "app/kept": True,
        "old": False,
    }
    assert await checkout.commit(last.id) == last
    assert await checkout.recent_commits("app", 10) == [last, root]
    assert await checkout.changed_lines(last.id) == {":a\tb\n": 0, "app/kept": 3, "old": 1}


async def test_a_file_is_as_committed_whatever_its_line_endings(tmp_path):
    commit_all(write(tmp_path, {".gitattributes": "* text", "a": "1\n", "b": "1\n"}))
    (tmp_path / "a").write_bytes(b"1\r\n")
    checkout = Checkout(write(tmp_path, {"b": "2\n", "new": ""}), execute)
    found = [await checkout.is_as_committed(path, "HEAD") for path in ("a", "b", "new")]
    assert found == [True, False, False]


async def test_searching_and_comparing_commits(tmp_path):
    commit_all(write(tmp_path, {"a.py": "Total\nother\n", "b.py": "Totals\n", "c.md": "Total\n"}))
    checkout = Checkout(commit_all(write(tmp_path, {"b.py": "Subtotals\n"})), execute)
    store = Store(tmp_path / ".git", execute)

    assert b"-Totals\n+Subtotals" in await checkout.diff("HEAD~", "HEAD")
    assert await store.files_with("HEAD~", "Total") == ["a.py"]
    for source in (checkout, store):
        assert (await source.lines_with("HEAD", ["SUBTOTAL"])).split() == ["Subtotals"]
        assert await source.lines_with("HEAD", ["absent"]) == ""
        assert await source.lines_with("HEAD", []) == ""
