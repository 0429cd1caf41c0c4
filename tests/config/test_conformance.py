import json

import pytest

from tests.conformance import CONFORMANCE
from zelda.config.kinds import PROJECT, SUITE
from zelda.config.loading import load_document, load_model
from zelda.config.project import load_project, load_suites
from zelda.config.resolution import ResolvedSuite
from zelda.config.validation.validate import validate
from zelda.errors import ZeldaError
from zelda.language.findings.collect import findings_in
from zelda.language.sources import Source, load_project_leniently
from zelda.yamldoc.finding import dotted


def cases(name, expect=None):
    rows = json.loads((CONFORMANCE / name).read_text(encoding="utf-8"))
    chosen = [row for row in rows if expect is None or row["expect"] == expect]
    return pytest.mark.parametrize("case", chosen, ids=[row["name"] for row in chosen])


def write(case, folder):
    file = folder / "case.yaml"
    file.write_bytes(case["text"].encode())
    return file, PROJECT if case["kind"] == "project" else SUITE


def errors_in(file, kind):
    findings = validate(load_document(file, kind.parse_code), kind.model, kind.validation_code)
    return [finding for finding in findings if finding.severity == "error"]


def restricted(actual, expected):
    if not isinstance(expected, dict):
        return actual
    return {key: restricted(actual[key], value) for key, value in expected.items()}


@cases("config-verdicts.json", "accept")
def test_accepted_files_keep_their_values(case, tmp_path):
    file, kind = write(case, tmp_path)
    loaded = load_model(file, kind.model, kind.validation_code)
    values = loaded.model_dump(by_alias=True, exclude_unset=True)
    assert errors_in(file, kind) == []
    assert values == case.get("value", values)


@cases("config-verdicts.json", "refuse")
def test_refused_files_have_an_error_at_each_path(case, tmp_path):
    file, kind = write(case, tmp_path)
    assert set(case["paths"]) <= {dotted(error.path) for error in errors_in(file, kind)}
    with pytest.raises(ZeldaError):
        load_model(file, kind.model, kind.validation_code)


@cases("config-verdicts.json", "flag")
def test_nothing_is_lost_in_silence(case, tmp_path):
    file, kind = write(case, tmp_path)
    source = Source(file.with_name("test-case.yaml"), kind, load_project_leniently(file))
    codes = {found.code for found in findings_in(source, load_document(file, kind.parse_code))}
    assert codes & {"UNKNOWN_KEY", "TEXT_MISREAD", kind.parse_code}


@cases("config-verdicts.json", "either")
def test_checking_and_loading_agree_on_open_cases(case, tmp_path):
    file, kind = write(case, tmp_path)
    try:
        load_model(file, kind.model, kind.validation_code)
    except ZeldaError:
        assert errors_in(file, kind)
    else:
        assert not errors_in(file, kind)


@cases("resolution.json")
def test_resolution(case, tmp_path):
    (tmp_path / "zelda.config.yaml").write_text(case["project"])
    (tmp_path / "evals").mkdir()
    (tmp_path / "evals/test-case.yaml").write_text(case["suite"])
    (suite,) = load_suites(load_project(tmp_path))
    assert restricted(suite.as_json(), case["resolved"]) == case["resolved"]
    assert ResolvedSuite.model_validate(suite.as_json()) == suite
