import json
import shlex

import pytest

from tests.machine import write
from zelda.config.narrowing import narrowed

JS = ["test/a.test.js", "test/fixtures/big.js", "test/data.json", "types/a.test-d.ts"]


@pytest.mark.parametrize(
    ("scripts", "command"),
    [
        ({"test": "vitest run --coverage"}, "npx --no -- vitest run test/a.test.js"),
        ({"test": "eslint . && jest"}, "npx --no -- jest --runTestsByPath test/a.test.js"),
        ({"test": "npm run u", "u": "tape test/**/*.js"}, "npx --no -- tape test/a.test.js"),
        ({"test": "c8 --100 node --test test/"}, "node --test test/a.test.js"),
        (
            {"test": "cross-env TZ=UTC mocha -r test/env --reporter spec test/"},
            "TZ=UTC npx --no -- mocha -r test/env --reporter spec test/a.test.js",
        ),
        ({"test": "tsc && mocha"}, "npm test"),
        ({"pretest": "make", "test": "mocha"}, "npm test"),
        ({"test": "tape test/*.js | tap-spec"}, "npm test"),
        ({"test": "node test/all.js"}, "npm test"),
        ({"test": "npm test"}, "npm test"),
        ({"test": 5}, "npm test"),
    ],
)
def test_a_script_is_narrowed_only_where_its_runner_is_all_that_it_needs(
    tmp_path, scripts, command
):
    write(tmp_path, {"package.json": json.dumps({"scripts": scripts})})
    assert narrowed("npm test", tmp_path, JS) == command


@pytest.mark.parametrize(
    ("command", "tests", "expected"),
    [
        ("uv run pytest", ["tests/conftest.py", "test_a.py"], "uv run pytest test_a.py"),
        ("uv run pytest", ["tests/data.json"], "uv run pytest"),
        ("uv run pytest", ["tests/test_[a].py"], "uv run pytest"),
        ("go test ./...", ["a/x_test.go", "a/y_test.go", "z_test.go"], "go test ./ ./a"),
        ("cargo test", ["tests/api.rs"], "cargo test --test=api"),
        ("make test", ["tests/test_a.py"], "make test"),
    ],
)
def test_other_runners(tmp_path, command, tests, expected):
    assert narrowed(command, tmp_path, tests) == expected


def test_a_file_name_is_one_word_and_never_an_option(tmp_path):
    command = narrowed("pytest", tmp_path, ["-p/test_a.py", "test_it's $(x); y.py"])
    assert shlex.split(command) == ["pytest", "./-p/test_a.py", "test_it's $(x); y.py"]
