import json
import shlex

import pytest

from tests.machine import write
from zelda.commands.authoring.narrowing import narrow_test_command
from zelda.grading.checks.test_names import asking_for_names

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
        (
            {
                "test": "pnpm lint && pnpm t && vitest --run --coverage",
                "lint": "a | b",
                "t": "tsc --noEmit",
            },
            "npx --no -- vitest run test/a.test.js",
        ),
        (
            {"test": "run-s test:*", "test:lint": "x", "test:unit": "ava"},
            "npx --no -- ava test/a.test.js",
        ),
        (
            {"test": "npm run u -- -i", "u": "jest"},
            "npx --no -- jest -i --runTestsByPath test/a.test.js",
        ),
        ({"test": "tsc && mocha dist/test"}, "npm test"),
        ({"test": "jest && mocha"}, "npm test"),
        ({"test": "pnpm -r exec vitest"}, "npm test"),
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
    found = narrow_test_command("npm test", tmp_path, JS)
    assert (found.test_command, found.build_command) == (command, None)
    assert bool(found.obstacle) == (command == "npm test")


def test_the_steps_before_the_runner_become_the_build(tmp_path):
    scripts = {"pretest": "make", "test": "eslint . && tsc && mocha && rm -r out"}
    write(tmp_path, {"package.json": json.dumps({"scripts": scripts})})
    found = narrow_test_command("pnpm test", tmp_path, JS)
    assert found.build_command == "make && pnpm exec tsc"
    assert found.test_command == "pnpm exec mocha test/a.test.js"


def test_a_package_of_a_monorepo_runs_its_own_tests_and_names_them(tmp_path):
    write(tmp_path, {"packages/a/package.json": '{"scripts": {"test": "TZ=UTC vitest"}}'})
    command = narrow_test_command("pnpm test", tmp_path, ["packages/a/src/b.test.ts"]).test_command
    assert command == "cd packages/a && TZ=UTC pnpm exec vitest run src/b.test.ts"
    assert "run --reporter=verbose src" in asking_for_names(command, [])


def test_a_limit_on_coverage_does_not_fail_a_part_of_the_tests(tmp_path):
    write(tmp_path, {"pytest.ini": "[pytest]\naddopts =\n  -q\n  --cov=a --cov-fail-under=100\n"})
    found = narrow_test_command("pytest", tmp_path, ["test_a.py"])
    assert found.test_command == "pytest --no-cov test_a.py"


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
    found = narrow_test_command(command, tmp_path, tests)
    assert (found.test_command, bool(found.obstacle)) == (expected, expected == command)


def test_a_file_name_is_one_word_and_never_an_option(tmp_path):
    found = narrow_test_command("pytest", tmp_path, ["-p/test_a.py", "test_it's $(x); y.py"])
    assert shlex.split(found.test_command) == ["pytest", "./-p/test_a.py", "test_it's $(x); y.py"]
