"""Whatever is written after a key, Zelda has a finding for it or takes it."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bench.mutate import exercise, sample_project
from tests.config.test_schema import key_paths
from tests.config.texts import near_yaml, seeded
from tests.language.screen import PROJECT_FILE, RUN_FILE, SUITE, SUITE_FILE
from zelda.config.kinds import KINDS
from zelda.config.loading import load_model, parse_document
from zelda.config.schema import keys_of, schema_at, schema_of
from zelda.config.validation.wording import example
from zelda.errors import ZeldaError
from zelda.language.findings.collect import findings_in
from zelda.language.hover import hover
from zelda.language.sources import Source, load_project_leniently

FILES = {"project": PROJECT_FILE, "suite": SUITE_FILE, "run": RUN_FILE}
KEYS = [(kind, path) for kind in KINDS for path in key_paths(schema_of(kind.model))]
# Between them, these break every rule that a schema has.
WRONG = ["", "''", "0", "-1", "2.5", "20000", "1e300", '"3"', "true", "[]", "[1]", "{a: 1}", "a b"]
ODD = ['"\\0"', '"("', "~x/a", "[[a]]", "[null, '']", "[{}]", "{run: 1}", "*a", "|", "local"]


@pytest.fixture(scope="module")
def root():
    with sample_project() as folder:
        yield folder


def with_value(schema, path, value):
    """Gives the lines of a mapping that has its required keys, and `value` at `path`."""
    name, *rest = path
    required = (key for key in schema.get("required", ()) if key != name)
    lines = [example(key, keys_of(schema)[key]) for key in required]
    if not rest:
        return [*lines, f"{name}: {value}"]
    is_list = rest[0] == 0
    inner = with_value(schema_at(schema, path[: 1 + is_list]), rest[is_list:], value)
    return [*lines, f"{name}:", *["  -"][:is_list], *(f"    {line}" for line in inner)]


def read_all_of(root, kind, path, value):
    """Gives the text and its findings, after the editor's other features have had their turn."""
    text = "\n".join(with_value(schema_of(kind.model), path, value))
    document = parse_document(text, kind.parse_code)
    read = (
        (lambda *_: document)
        if kind.name == "project"
        else (lambda *_: parse_document("", kind.parse_code))
    )
    project = load_project_leniently(root / PROJECT_FILE, read)
    source = Source(root / FILES[kind.name], kind, project)
    hover(source, document, len(text) - len(value) - 3)
    return source, text, findings_in(source, document)


@pytest.mark.parametrize("value", WRONG)
def test_every_key_takes_a_value_or_has_an_error_for_it(root, value):
    for kind, path in KEYS:
        _, text, findings = read_all_of(root, kind, path, value)
        if not any(finding.severity == "error" for finding in findings):
            kind.model.model_validate(parse_document(text, kind.parse_code).root.value)


@pytest.mark.slow
@seeded
@given(st.sampled_from(KEYS), st.sampled_from(WRONG + ODD) | near_yaml)
def test_no_wrong_value_of_any_key_raises(root, key, value):
    source, text, _ = read_all_of(root, *key, value)
    exercise(source, text, len(text))
    file = root / "written.yaml"
    file.write_bytes(text.encode(errors="replace"))
    with contextlib.suppress(ZeldaError):
        load_model(file, source.kind.model, source.kind.validation_code)


@pytest.mark.parametrize("value", ["0", '"3"', "2.5", "20000"])
def test_wrong_trials_hide_no_other_finding(screen, value):
    assert screen.underlined(f"{SUITE}execution:\n  trials: {value}\ncolour: red", SUITE_FILE) == [
        (value, "execution.trials must be a whole number above 0, at most 10000"),
        ("colour", "unknown key colour is ignored"),
    ]


@pytest.mark.parametrize(
    "address",
    [
        "a.com:port",
        "a.com:99999",
        "a.com:0",
        "[::1",
        "me@",
        "${HOST}/v1",
        "<host>",
        "a..b",
        "1.2.3.400",
    ],
)
def test_an_address_that_no_client_could_open(screen, address):
    screen.open(SUITE, SUITE_FILE)
    (finding,) = screen.findings(f"gatewayUrl: https://{address}")
    assert finding.message.startswith("gatewayUrl cannot be opened: its ")


@pytest.mark.parametrize("address", ["[::1]:8787/v1", "me:pw@a_b.com.", "bücher.de", "10.0.0.5:80"])
def test_an_unusual_address_is_left_alone(screen, address):
    screen.open(SUITE, SUITE_FILE)
    assert screen.findings(f"gatewayUrl: https://{address}") == []
