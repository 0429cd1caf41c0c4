"""A clean machine for the installed commands: its own HOME, no credentials, no real engine."""

import contextlib
import glob
import json
import os
import shutil
import subprocess
import sysconfig
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil
import yaml

from tests.output_schema import conforming
from zelda.agents.scripted.script import Script
from zelda.agents.scripted.server import ScriptedModel

SCRIPTS = Path(sysconfig.get_path("scripts"))
KEY = "sk-ant-dummy-key-of-the-tests"
LOCAL = "execution: {backend: local}\n"


def write(root, files):
    for name, content in files.items():
        file = root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def git(folder, *arguments):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
    options = [
        "user.name=Test",
        "user.email=test@example.com",
        "protocol.file.allow=always",
        "gc.auto=0",
    ]
    command = ["git", *(word for option in options for word in ("-c", option)), *arguments]
    done = subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def commit_all(folder, message="Start"):
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message, "--allow-empty")
    return folder


def suite(**keys):
    return yaml.safe_dump({"prompt": "Do the task.", "acceptanceCriteria": ["It is done"], **keys})


def tested_by(command, **keys):
    metrics = {"functionalCorrectness": True, **keys.pop("metrics", {})}
    return suite(testCommand=command, metrics=metrics, **keys)


tested_by.__test__ = False


def bash(command):
    return {"tool": "Bash", "input": {"command": command}}


DONE = {"say": "Done."}


def eventually(condition, seconds=120):
    """Wait for a condition, and give its value. The limit leaves room for a busy machine."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} did not come true"
        time.sleep(0.03)
    return value


@dataclass
class Ran:
    code: int
    out: str
    err: str
    command: str = ""

    @property
    def json(self):
        """Every flow that reads JSON also holds it against the published schema."""
        return conforming(self.command, json.loads(self.out))

    @property
    def only(self):
        """The run's one evaluation."""
        assert "evaluations" in self.json, self.out + self.err
        (evaluation,) = self.json["evaluations"]
        return evaluation


@dataclass
class Model:
    url: str = ""
    requests: list = field(default_factory=list)

    def heard(self, role=None):
        return json.dumps([r.body for r in self.requests if role in (None, r.role)])


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.bin = folder / "bin"
        self.stack = contextlib.ExitStack()
        for made in (self.home, self.bin, folder / "tmp"):
            made.mkdir()
        tools = [Path(found).parent for name in ("git", "node") if (found := shutil.which(name))]
        self.env = {
            "PATH": os.pathsep.join(map(str, [self.bin, SCRIPTS, *tools, "/usr/bin", "/bin"])),
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "LANG": "C.UTF-8",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        for engine in ("docker", "podman"):
            self.stand_in(engine, f"echo 'Cannot connect to {engine}' >&2; exit 1")

    def stand_in(self, name, script):
        write(self.bin, {name: f"#!/bin/sh\n{script}\n"})
        (self.bin / name).chmod(0o755)

    def project(self, files, name="project"):
        return commit_all(write(self.folder / name, {"zelda.config.yaml": LOCAL, **files}))

    def serve(self, intercept=lambda request: None, **script):
        """Start a scripted model that the commands take for a real one."""
        model = Model()

        def record(request):
            if "count_tokens" not in request.path:
                model.requests.append(request)
            return intercept(request)

        server = ScriptedModel(Script.model_validate({"agent": [DONE], **script}), record)
        model.url = self.stack.enter_context(server).url
        self.env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": KEY}
        return model

    def start(self, cwd, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [SCRIPTS / "zelda", *map(str, arguments)]
        return subprocess.Popen(command, cwd=cwd, env=self.env, text=True, **pipes | options)

    def zelda(self, cwd, *arguments):
        return finish(self.start(cwd, *arguments))

    def processes(self):
        """Those started on this machine, which all inherit its HOME."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home):
                    found.append(process)
        return found

    def is_running(self, program):
        """Say whether a process of this name is running on this machine."""
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):  # It ended after it was listed.
                if process.name() == program:
                    return True
        return False

    def cached(self, pattern):
        """List the paths in Zelda's cache that match a pattern."""
        cache = self.home / ".cache/zelda"
        # Path.glob raises an error if Zelda removes a folder during the search.
        names = glob.glob(pattern, root_dir=cache, include_hidden=True)  # noqa: PTH207
        return [cache / name for name in names]

    def close(self):
        # A process may start another between the listing and its own end.
        while running := self.processes():
            for process in running:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        self.stack.close()


def finish(process):
    out, err = process.communicate(timeout=240)
    assert "Traceback" not in (err or ""), err
    return Ran(process.returncode, out, err, *process.args[1:2])


def stored(project, evaluation, name="result.json"):
    file = project / ".zelda/runs" / evaluation["id"] / name
    return json.loads(file.read_bytes()) if name.endswith(".json") else file.read_text()


def events(project):
    """Give the runs' logs, without a last line that is still being written."""
    logs = [file.read_bytes() for file in sorted(project.glob(".zelda/runs/RUN-*/events.jsonl"))]
    return b"".join(log[: log.rfind(b"\n") + 1] for log in logs).decode()
