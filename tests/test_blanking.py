"""Which values are secrets, and what becomes of them in an evaluation. All of them are made up."""

import pytest

from tests.fake_agent import FakeAgent, evaluate_in, project_with
from tests.machine import tested_by
from zelda.blanking import Secrets
from zelda.commands.apply import apply
from zelda.config.project import load_project
from zelda.errors import ZeldaError
from zelda.process import execute
from zelda.records.results import Results
from zelda.records.transcript import Work
from zelda.report.details import notes

TOKEN = "dummy-0123456789"
ENV = {"GITHUB_TOKEN": TOKEN, "POSTGRES_PASSWORD": "postgres"}


@pytest.mark.parametrize(
    "name", ["GITHUB_TOKEN", "DB_PASS", "MYSQL_PWD", "SECRET_KEY_BASE", "PGPASSWORD", "npm_token"]
)
def test_a_value_is_secret_by_its_name(name):
    assert Secrets({name: TOKEN}).blank({"a": [f"is {TOKEN}.", 1]}) == {"a": ["is [redacted].", 1]}


@pytest.mark.parametrize("name", ["PWD", "OLDPWD", "TOKEN_FILE", "SORT_KEY", "COMPASS", "PATH"])
def test_other_names_are_not_secret(name):
    assert Secrets({name: TOKEN}).blank(f"{name}={TOKEN}") == f"{name}={TOKEN}"


@pytest.mark.parametrize(
    ("value", "text", "blanked"),
    [
        ("pg://me:du%40mmy-1@db/x", "du%40mmy-1 du@mmy-1", "[redacted] [redacted]"),
        ("pg://postgres:postgres@db", "pg://postgres:postgres@db", "pg://postgres:[redacted]@db"),
        ("Server=db;Password=dummy-pw-1;", "dummy-pw-1", "[redacted]"),
        ("", "https://me:dummy-pw-1@host", "https://me:[redacted]@host"),
        ("", "pg://user:password@host:5432/${DB}", "pg://user:password@host:5432/${DB}"),
    ],
)
def test_a_password_is_secret_by_its_place(value, text, blanked):
    assert Secrets({"DATABASE_URL": value}).blank(text) == blanked


def test_a_plain_word_is_blanked_only_as_the_password():
    text = 'POSTGRES_PASSWORD=postgres {"POSTGRES_PASSWORD": "postgres"} postgresql on postgres'
    assert Secrets(ENV).blank(text) == (
        'POSTGRES_PASSWORD=[redacted] {"POSTGRES_PASSWORD": "[redacted]"} postgresql on postgres'
    )


def test_each_line_of_a_long_key_is_blanked():
    key = f"-----BEGIN KEY-----\nA{TOKEN}\nB{TOKEN}\n-----END KEY-----"
    assert (
        Secrets({"SIGNING_KEY": key}).blank(f"+A{TOKEN}\n+B{TOKEN}") == "+[redacted]\n+[redacted]"
    )


@pytest.mark.parametrize("padding", [b"", b"x" * 131_070, b"x\n"], ids=len)
def test_a_secret_that_arrives_in_two_chunks_is_blanked(padding):
    written = bytearray()
    with Secrets(ENV).blanking(written.extend) as write:
        write(padding + TOKEN[:5].encode())
        write(TOKEN[5:].encode())
    assert written == padding + b"[redacted]"


async def stored_evaluation(tmp_path, script, check="true", files=None):
    root = project_with(tmp_path, {"zelda/test-a.yaml": tested_by(check), **(files or {})})
    record, heard = await evaluate_in(root, FakeAgent(script), env=ENV)
    results = Results(load_project(root).results_dir)
    results.path(record.id).mkdir(parents=True)
    results.save(record)
    results.save_transcript(record.id, heard.transcript)
    results.save_patch(record.id, heard.patch)
    return root, results, record, heard


async def graded_again(root, record, heard):
    waiting = record.to_be_graded_again(record.metrics.only(()), 1).queued_in("RUN")
    work = Work(heard.transcript, heard.patch)
    return (await evaluate_in(root, FakeAgent(), waiting, work, env=ENV))[0]


async def apply_in(root):
    await apply(load_project(root), "trial", execute, dry_run=False)


async def test_a_plain_password_leaves_work_names_and_provenance_whole(tmp_path):
    line = "POSTGRES_PASSWORD=postgres postgresql://postgres:postgres@db [redacted]"
    check = "grep POSTGRES_PASSWORD=postgres postgres.txt"
    root, results, record, heard = await stored_evaluation(
        tmp_path, f"echo '{line}' > postgres.txt", check
    )
    assert record.provenance.suite["testCommand"] == record.metrics.checks.test_command == check
    assert results.has_work("trial") and notes(record) == []
    assert record.outcome == (await graded_again(root, record, heard)).outcome == "passed"
    await apply_in(root)
    assert (root / "postgres.txt").read_text() == line + "\n"

    # An earlier version left no seal, so there the mark may stand for anything.
    results.save_transcript("trial", heard.transcript.sealing(None))
    assert not results.has_work("trial")
    with pytest.raises(ZeldaError, match="where a secret may have been"):
        await apply_in(root)


@pytest.mark.parametrize(
    "script",
    ["echo $GITHUB_TOKEN > made", "printf '\\0%s' $GITHUB_TOKEN > made", "touch made$GITHUB_TOKEN"],
)
async def test_a_credential_in_the_work_is_not_stored_and_never_applied(tmp_path, script):
    check = 'env; ls; { ls; cat made*; } | grep -q "$GITHUB_TOKEN"'
    root, results, record, heard = await stored_evaluation(tmp_path, script, check)

    assert (
        record.outcome == "passed" and "credential into its work: GITHUB_TOKEN" in notes(record)[0]
    )
    assert not any(TOKEN in file.read_text() for file in results.path("trial").iterdir())
    assert b"GIT binary patch" not in heard.patch and not results.has_work("trial")
    with pytest.raises(ZeldaError, match="GITHUB_TOKEN"):
        await apply_in(root)
    assert not list(root.glob("made*"))


async def test_a_credential_that_the_files_held_already_is_put_back(tmp_path):
    files = {"app.ini": f"old={TOKEN}\r\nkept={TOKEN}\r\nport=1\r\n"}
    script, check = "sed -i '1d; s/=1/=2/' app.ini", "grep -q kept=$GITHUB_TOKEN app.ini"
    root, results, record, heard = await stored_evaluation(tmp_path, script, check, files)

    assert TOKEN.encode() not in heard.patch and "already held" in notes(record)[0]
    assert (
        results.has_work("trial") and (await graded_again(root, record, heard)).outcome == "passed"
    )
    await apply_in(root)
    assert (root / "app.ini").read_bytes() == f"kept={TOKEN}\r\nport=2\r\n".encode()


async def test_errors_and_tracebacks_are_blanked(tmp_path):
    root = project_with(tmp_path, {"zelda/test-a.yaml": tested_by("true")})
    record, heard = await evaluate_in(root, FakeAgent(raises=KeyError(TOKEN)), env=ENV)
    assert "[redacted]" in record.error.message and "[redacted]" in heard.tracebacks[0]
    assert TOKEN not in record.model_dump_json() + heard.tracebacks[0]
