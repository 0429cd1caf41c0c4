"""What the real git says of a checkout's history."""

from tests.machine import commit_all, git, write
from zelda.git.past import STAGED, Past
from zelda.git.timeline import Timeline


def test_files_are_the_tracked_and_the_new_but_not_the_ignored(tmp_path):
    assert Past(tmp_path).files() is None
    commit_all(write(tmp_path, {".gitignore": "out/", "é f": ""}))
    write(tmp_path, {"new": "", "out/a": ""})
    assert sorted(Past(tmp_path).files()) == [".gitignore", "new", "é f"]
    assert Past(tmp_path, may_run=False).files() is None


def test_a_path_behind_a_link_does_not_hide_what_else_is_ignored(tmp_path):
    commit_all(write(tmp_path, {".gitignore": "out/", "src/a": ""}))
    (tmp_path / "link").symlink_to("src")
    assert Past(tmp_path).ignored(["link/a", "out/b", "src/a"]) == {"out/b"}


def test_a_moved_file_is_traced_through_a_commit_or_the_index(tmp_path):
    commit_all(write(tmp_path, {"a": "first text", "b": "second text"}))
    git(tmp_path, "mv", "a", "c")
    moved = git(commit_all(tmp_path), "rev-parse", "HEAD")
    git(tmp_path, "mv", "b", "d")
    past = Past(tmp_path)
    assert past.removals() == {"a": moved, "b": STAGED}
    assert (past.renames(moved), past.renames(STAGED)) == ({"a": "c"}, {"b": "d"})


def test_earlier_lines_are_those_of_the_matching_files(tmp_path):
    commit_all(write(tmp_path, {"a/Makefile": "lint:\n", "notes": "prose\n"}))
    commit_all(write(tmp_path, {"a/Makefile": "check:\n"}))
    lines = Past(tmp_path).earlier_lines(["**/Makefile"]).splitlines()
    assert {"lint:", "check:"} <= set(lines) and "prose" not in lines


def test_when_words_came_into_a_file(tmp_path):
    first = git(commit_all(write(tmp_path, {"a": "Be brief."})), "rev-parse", "HEAD")
    second = git(commit_all(write(tmp_path, {"a": "Be brief. Use uv."})), "rev-parse", "HEAD")
    timeline = Timeline(tmp_path)
    assert timeline.first_commit("a")[0] == first
    assert timeline.first_commit("a", "Use uv")[0] == second == timeline.commit_at("main")
    assert timeline.first_commit("a", "Use pip") is None
    assert timeline.commit_at("main", "2001-01-01") is None
    assert timeline.worktrees() == [tmp_path]
