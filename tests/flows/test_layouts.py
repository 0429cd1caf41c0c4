import json
import os
import subprocess
import sys

import pytest

from tests.machine import DONE, LOCAL, bash, commit_all, git, stored, tested_by, write
from tests.surroundings import require

pytestmark = pytest.mark.flow


def test_a_submodule_arrives_as_content_and_can_be_changed(machine):
    library = commit_all(write(machine.folder / "library", {"lib.txt": "old\n"}))
    project = machine.project({"zelda/test-a.yaml": tested_by("grep new vendor/lib.txt")})
    git(project, "submodule", "add", "-q", str(library), "vendor")
    machine.serve(agent=[bash("grep old vendor/lib.txt && echo new > vendor/lib.txt"), DONE])

    evaluation = machine.zelda(project, "run", "--json").only

    assert evaluation["outcome"] == "passed"
    assert "-old\n+new" in stored(project, evaluation, "changes.patch")
    assert (project / "vendor/lib.txt").read_text() == "old\n"


def test_a_node_project_works_as_init_leaves_it(machine):
    npm = require("npm")
    package = {"scripts": {"test": "node test.js"}, "dependencies": {"two": "file:two"}}
    project = write(
        machine.folder / "node",
        {
            "package.json": json.dumps({"name": "app", **package}),
            "two/package.json": json.dumps({"name": "two", "version": "1.0.0"}),
            "two/index.js": "module.exports = 2",
            "test.js": "require('assert').equal(require('two'), 2)",
            ".gitignore": "node_modules\n",
            ".npmrc": "offline=true\naudit=false\nupdate-notifier=false\n",
        },
    )
    machine.env["PATH"] += f"{os.pathsep}{npm.parent}"
    subprocess.run([npm, "install"], cwd=project, env=machine.env, check=True, capture_output=True)
    ruling = {"verdict": "pass", "quote": "added: OVERVIEW.md"}
    machine.serve(agent=[bash("echo Two > OVERVIEW.md"), DONE], judge=[ruling] * 3)

    assert machine.zelda(commit_all(project), "init").code == 0
    evaluation = machine.zelda(project, "run", "--json").only

    assert evaluation["scores"]["functionalCorrectness"] == 100
    assert evaluation["outcome"] == "passed"
    assert stored(project, evaluation, "changes.patch").count("diff --git") == 1


@pytest.mark.parametrize("venv", ["project/.venv", "elsewhere/venv"])
def test_the_checks_test_the_agents_copy_under_an_active_editable_install(machine, venv):
    check = "python3 -c \"import sys; sys.path.append('src'); import shop; assert shop.FIXED\""
    files = {"src/shop.py": "FIXED = False\n", ".gitignore": ".venv\n"}
    project = machine.project({**files, "zelda/test-a.yaml": tested_by(check)})
    prefix = machine.folder / venv
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    write(next(prefix.glob("lib/*/site-packages")), {"_shop.pth": f"{project / 'src'}\n"})
    machine.env |= {
        "VIRTUAL_ENV": str(prefix),
        "PATH": f"{prefix / 'bin'}{os.pathsep}{machine.env['PATH']}",
        "PYTHONPATH": str(project / "src"),
    }
    machine.serve(agent=[bash("echo 'FIXED = True' > src/shop.py"), DONE])

    assert machine.zelda(project, "run", "--json").only["outcome"] == "passed"


def test_a_project_without_git_works_from_a_folder_below_it(machine):
    files = {"zelda.config.yaml": LOCAL, "zelda/test-größe.yaml": tested_by("test -f 'a b/ü'")}
    project = write(machine.folder / "plain folder", {**files, "a b/ü": ""})
    machine.serve()

    evaluation = machine.zelda(project / "a b", "run", "test-größe", "--json").only

    assert evaluation["outcome"] == "passed"
    assert stored(project, evaluation)["provenance"]["commit"] is None
