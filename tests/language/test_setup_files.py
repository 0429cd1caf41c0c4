"""Findings, fixes, completion and definitions in the set-up's own files."""

import json

import pytest

from tests.machine import commit_all, git, write
from zelda.commands.check import check, findings_for
from zelda.config.project import load_project
from zelda.language.setup_files import navigation
from zelda.language.setup_files.collect import findings_in, open_file
from zelda.language.setup_files.repository import Repository
from zelda.yamldoc.finding import edited

RULE, SKILL = ".claude/rules/a.md", ".claude/skills/a/SKILL.md"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    files = {
        ".gitignore": "gen/\nmine.md\n",
        "CLAUDE.md": "Be brief.\n",
        "package.json": json.dumps({"scripts": {"lint": "x", "e2e": "y"}}, indent=1),
        "Makefile": "check:\n\ttrue\nrelease:\n\ttrue\n",
        "pyproject.toml": '[project.scripts]\nserve = "shop:main"\n',
        "web/package.json": '{"scripts": {"e2e": "y"}}',
        "docs/release/steps.md": "A folder with a target's name\n",
        "src/cart.py": "cart = 1\n",
        "src/tax.py": "tax = 2\n",
        "lib/money.py": "money = 3\n",
        "docs/old.md": "How we test\n",
        "docs/my notes.md": "Notes\n",
        "mine.md": "Mine\n",
    } | {f"docs/{n}.md": f"@{n + 1}.md\n" for n in range(1, 6)}
    root = write(tmp_path_factory.mktemp("setup"), files)
    commit_all(root)
    for old, new in [("src/cart.py", "src/basket.py"), ("docs/old.md", "docs/new.md")]:
        git(root, "mv", old, new)
    git(root, "mv", "lib", "core")
    git(root, "rm", "src/tax.py")
    scripts = json.dumps({"scripts": {"lint": "x"}}, indent=1)
    write(root, {"package.json": scripts, "Makefile": "check:\n\ttrue\n", "pyproject.toml": ""})
    commit_all(root, "Move things")
    return Repository(root)


def found(repository, text, path="CLAUDE.md"):
    return findings_in(open_file(repository, path, text))


@pytest.mark.parametrize(
    ("text", "code", "underlined"),
    [
        ("Rates are in `src/tax.py`.", "PATH_NOT_FOUND", "src/tax.py"),
        ("Rates are in `src/rates.py`.", "PATH_NOT_FOUND", "src/rates.py"),
        ("```sh\npytest src/tax.py -x\n```", "PATH_NOT_FOUND", "src/tax.py"),
        ("Keep modules small, e.g. `src/tax.py`.", "PATH_NOT_FOUND", "src/tax.py"),
        ("Never guess; `src/tax.py` has the rates.", "PATH_NOT_FOUND", "src/tax.py"),
        ("Styles are in `web/css`.\n### Tests\n`pnpm e2e`", "SCRIPT_NOT_FOUND", "e2e"),
        ("See [the guide](docs/guide.md).", "PATH_NOT_FOUND", "docs/guide.md"),
        ("Run `pnpm e2e` last.", "SCRIPT_NOT_FOUND", "e2e"),
        ("Run `make check && make release`.", "SCRIPT_NOT_FOUND", "release"),
        ("Start it with `uv run serve`.", "SCRIPT_NOT_FOUND", "serve"),
        ("\ufeffHi\r\nSee @docs/gone.md.\r\n", "IMPORT_NOT_LOADED", "docs/gone.md"),
        ("@mine.md", "IMPORT_NOT_LOADED", "mine.md"),
    ],
)
def test_what_is_gone_is_underlined(repository, text, code, underlined):
    (one,) = found(repository, text)
    assert (one.code, one.severity, text[slice(*one.span)]) == (code, "warning", underlined)


@pytest.mark.parametrize(
    "text",
    [
        "Use `src/basket.py`, `basket.py`, `npm run lint` and `make check`.",
        "Name it after the feature, e.g. `src/orders.py`.",
        "Run `pytest src/one_test.py` or `src/<name>.py` or `src/my_feature.py`.",
        "Run `cd web && pnpm e2e` or `pnpm --filter web e2e`.",
        "Create `src/orders.py` first.",
        "Name it after the feature, such as\r\n`src/orders.py`.",
        "`src/tax.py` and its tests\nwere removed.",
        "For orders, that would be `src/orders.py`.",
        "Evaluations are in `src/provider/evals/`.",
        "`src/tax.py` was removed.",
        "The client is `gen/client.py`.",
        "Import `@acme/query`. Make sure that it works and/or fails.",
        "`src/tax.py` <!-- zelda-ignore -->",
        "<!-- zelda-ignore -->\n```\nmake release\n```",
        "`src/tax.py`\n\n<!-- zelda-ignore-file PATH_NOT_FOUND -->",
    ],
)
def test_examples_and_silenced_lines_are_no_findings(repository, text):
    assert found(repository, text) == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Read `src/tax.py`.", 1),
        ("Read `src/money.py`.", 1),
        ("Read `src/orders.py`.", 0),
        ("## Example\n```\nUpdated src/tax.py\n```", 0),
    ],
)
def test_a_path_in_a_skill_needs_a_past_or_a_near_miss(repository, text, count):
    assert len(found(repository, f"---\ndescription: A\n---\n{text}", SKILL)) == count


def test_a_comment_silences_only_its_own_line_and_codes(repository):
    text = "`src/tax.py`, `pnpm e2e` <!-- zelda-ignore SCRIPT_NOT_FOUND -->\n`make release`"
    assert [text[slice(*one.span)] for one in found(repository, text)] == ["src/tax.py", "release"]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("CLAUDE.md", "Edit `src/cart.py:12`.", "Edit `src/basket.py:12`."),
        ("CLAUDE.md", "Sums are in `lib/`.", "Sums are in `core/`."),
        ("src/CLAUDE.md", "[Tests](../docs/old.md#unit)", "[Tests](../docs/new.md#unit)"),
        ("src/CLAUDE.md", "@../docs/old.md", "@../docs/new.md"),
        (RULE, "See @docs/new.md", "See @../../docs/new.md"),
        ("CLAUDE.md", "@docs/my notes.md", "@docs/my\\ notes.md"),
        (RULE, "---\npaths: ./src/*.py\n---\nGo", "---\npaths: src/*.py\n---\nGo"),
    ],
)
def test_a_fix_leaves_no_finding(repository, path, before, after):
    (one,) = found(repository, before, path)
    assert edited(before, one.fix.edits) == after
    assert found(repository, after, path) == []


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        (RULE, "---\npaths: ['**/*.{go,rs}']\n---\nGo", "PATHS_MATCH_NOTHING"),
        (RULE, "---\npaths: ['**/*.{go,py}']\n---\nGo", None),
        (".claude/skills/a.md", "---\ndescription: A\n---\nGo", "NEVER_LOADED"),
        (".claude/agents/a.md", "---\ndescription: A\n---\nGo", "NEVER_LOADED"),
        (SKILL, "---\ndescription: Use when: asked\n---\nGo", None),
        ("src/AGENTS.md", "Go", "NOTHING_LEADS_HERE"),
        (".claude/settings.json", '{"includeCoAuthoredBy": "false"}', "SETTINGS_DROPPED"),
        (".claude/settings.json", '{"//": "zelda-ignore-file", "model": 1}', None),
    ],
)
def test_a_file_that_never_loads_is_reported(repository, path, text, code):
    assert [one.code for one in found(repository, text, path)] == ([code] if code else [])


def test_an_import_that_is_too_deep_is_reported_where_it_stands(tmp_path):
    write(tmp_path, {"CLAUDE.md": "@1.md"} | {f"{n}.md": f"@{n + 1}.md" for n in range(1, 6)})
    assert [(f.file.name, f.finding.code) for f in check([], tmp_path)] == [
        ("4.md", "IMPORT_NOT_LOADED")
    ]


def test_without_trust_git_is_not_asked(repository):
    (one,) = found(Repository(repository.root, use_git=False), "Edit `src/cart.py`.")
    assert (one.message, one.fix) == ("src/cart.py does not exist", None)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("See @docs/m", ["my\\ notes.md"]),
        ("[a](docs/m", ["my%20notes.md"]),
        ("`sr", ["src/"]),
        ("sr", []),
    ],
)
def test_paths_complete(repository, typed, offered):
    file = open_file(repository, "CLAUDE.md", typed)
    assert [one.edit.text for one in navigation.complete(file, len(typed))] == offered


@pytest.mark.parametrize("text", ["See @docs/new.md.", "See `docs/new.md`", "[a](docs/new.md#b)"])
def test_a_path_leads_to_its_file(repository, text):
    place = navigation.definition(open_file(repository, "CLAUDE.md", text), text.index("new"))
    assert text[slice(*place.origin)] == "docs/new.md"
    assert [target.file for target in place.targets] == [repository.root / "docs/new.md"]


def test_a_run_hears_of_dropped_settings_and_servers(tmp_path):
    files = {
        "zelda.config.yaml": "{}",
        "zelda/test-a.yaml": "prompt: Go\nacceptanceCriteria: [It works]\n",
        ".claude/settings.json": '{"cleanupPeriodDays": "30"}',
        ".mcp.json": '{"mcpServers": {"a": {"command": "x", "args": "serve"}}}',
    }
    codes = [f.finding.code for f in findings_for(load_project(write(tmp_path, files)), [])]
    assert codes[-2:] == ["SETTINGS_DROPPED", "MCP_SERVER_DROPPED"]
