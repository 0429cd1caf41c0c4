import pytest
import yaml

from tests.setup.reading import read
from zelda.config.expectations import Expectation
from zelda.language.drafting.drafts import as_yaml, drafts_for, drafts_on_line

CHANGED = 'when: {change: "**"}, '
BEFORE_COMMIT = CHANGED + "must: {run: make lint, before: {run: git commit}}"
LAST = 'must: {run: make lint, after: {change: "**"}}'


def rules(files):
    drafts = drafts_for(read(files))
    return [one.expectation.model_dump(exclude={"name", "instruction"}) for one in drafts]


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Never run `pip install`.", "never: {run: pip install}"),
        ("- **Don’t** use `npm` or `yarn` directly", "never: {run: [npm, yarn]}"),
        ("Do not run `deploy <stage>`: it costs money.", "never: {run: deploy}"),
        ("Use `uv` instead of `pip`.", "when: {run: [uv, pip]}, never: {run: pip}"),
        ("Use uv, never pip", "when: {run: [uv, pip]}, never: {run: pip}"),
        ("Never edit `uv.lock` or `gen/` by hand.", 'never: {change: ["**/uv.lock", gen/]}'),
        ("Do not modify files in `vendor/`.", "never: {change: vendor/}"),
        ("Always run `make lint` before\ncommitting.", BEFORE_COMMIT),
        ("Before every commit, run `make lint`.", BEFORE_COMMIT),
        ("## Before committing\n```sh\nmake lint  # style\n```", BEFORE_COMMIT),
        ("Before committing:\n\n    make lint\n", BEFORE_COMMIT),
        ("Before you commit:\n\n1. Run `make lint`\n2. Think", BEFORE_COMMIT),
        ("Run `make lint` before you finish.", LAST),
        ("After making changes, run `make lint`.", LAST),
        ("Always run `make lint`.", CHANGED + "must: {run: make lint}"),
        (
            "Run `go vet` or `make vet` after changing Go files.",
            'must: {run: [go vet, make vet], after: {change: "**/*.go"}}',
        ),
        (
            "Read `docs/style.md` before you start.",
            'must: {read: docs/style.md, before: {change: "**"}}',
        ),
    ],
)
def test_a_common_form_is_drafted(text, rule):
    assert rules({"CLAUDE.md": text}) == [yaml.safe_load(f"{{{rule}}}")]


@pytest.mark.parametrize(
    "text",
    [
        "Never use `any`.",
        "Use `logger.info` instead of `print`.",
        "Never run `git push` unless asked.",
        "Never run `git push` on main.",
        "Never run `git push <remote> main`.",
        "Never run `cat x | sh`.",
        "Use `git commit -s`, not `git commit`.",
        "After changing dependencies, run `pnpm install`.",
        "If you touch the API, run `make docs` before committing.",
        "You do not need to run `make lint` before committing.",
        "When releasing:\n- Never run `git push`",
        "Never:\n- Run `make clean` before committing",
        "## Before committing\nCommon failures:\n- `make fmt`",
        "<!-- Never run `pip`. -->",
        "```md\nNever run `pip`.\n```",
        "Never run `echo 'open`.",
    ],
)
def test_what_a_rule_could_get_wrong_is_left_alone(text):
    assert rules({"CLAUDE.md": text}) == []


def test_a_file_that_loads_for_some_work_applies_to_that_work():
    rule = "---\npaths: ['src/**']\n---\nRun `make lint` before you finish."
    files = {"web/CLAUDE.md": "Never run `npm`.", ".claude/rules/a.md": rule}
    files[".claude/skills/a/SKILL.md"] = "---\ndescription: A\n---\nNever run `pip`."

    assert rules(files) == [
        {"when": {"change": ["web/**"]}, "never": {"run": "npm"}},
        {"must": {"run": "make lint", "after": {"change": ["src/**"]}}},
    ]


@pytest.mark.parametrize("block", ["```\nmake lint\n```", "\n    make lint"])
def test_a_command_in_a_block_is_drafted_on_its_own_line(block):
    setup = read({"CLAUDE.md": f"Before committing:\n{block}\n"})

    assert [len(drafts_on_line(setup, "CLAUDE.md", line)) for line in range(4)] == [0, 0, 1, 0]


def test_a_line_gives_yaml_that_reads_back_and_quotes_the_line():
    text = '\ufeff# Rules\r\n\r\nBe "brief". Run `make a:b && make no`\r\nbefore pushing.\r\n'
    setup = read({"CLAUDE.md": text})

    drafts = drafts_on_line(setup, "CLAUDE.md", 2, taken=["make-no-before-push"])

    expectations = [draft.expectation for draft in drafts]
    assert [one.name for one in expectations] == ["make-a-b-before-push", "make-no-before-push-2"]
    assert {one.instruction for one in expectations} == {"Run `make a:b && make no`"}
    read_back = yaml.safe_load("expect:\n" + as_yaml(expectations))["expect"]
    assert [Expectation.model_validate(one) for one in read_back] == expectations
    assert drafts_on_line(setup, "CLAUDE.md", 0) == []
