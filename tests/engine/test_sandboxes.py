"""One suite that every sandbox passes."""

import asyncio
import hashlib
import json
import os

import pytest

from tests.engine.private import IMAGE, USER_IMAGE
from tests.machine import write
from tests.trees import agents_tree
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project
from zelda.config.resolution import ResolvedSuite
from zelda.process import Command, execute
from zelda.sandbox.detection import Runtime
from zelda.sandbox.sandboxes import Sandboxes
from zelda.workspace.patch import read_patch
from zelda.workspace.places import open_store
from zelda.workspace.project_snapshot import snapshot_project
from zelda.workspace.workspace import Workspace, make_seed

BINARY = bytes(range(256)) * 64
ODD_NAMES = ["-dash", "with space", "größe 🛒", "quote'\"$(x)", "a" * 200]
KINDS = {
    "local": {"backend": "local"},
    "image": {"image": IMAGE},
    "image with a user": {"image": USER_IMAGE},
    "devcontainer": {"devcontainer": True},
}
ON_ENGINE = [pytest.param(kind, marks=[pytest.mark.engine] * (kind != "local")) for kind in KINDS]


class Box:
    def __init__(self, sandbox, workspace):
        self.sandbox, self.workspace = sandbox, workspace

    async def run(self, script, timeout=60):
        output = bytearray()
        done = await self.sandbox.execute(script, timeout=timeout, on_output=output.extend)
        return done.exit_code, output.decode()

    async def count(self, word):
        """How many processes have this word on their command line."""
        script = f"cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' '\\n' | grep -c '^{word}$'"
        return int((await self.run(script))[1])


@pytest.fixture(params=ON_ENGINE)
async def box(request, machine):
    local = request.param == "local"
    podman = None if local else request.getfixturevalue("podman")
    if request.param == "devcontainer":
        request.getfixturevalue("devcontainer")
    files = {
        "zelda.config.yaml": "",
        ".devcontainer/devcontainer.json": json.dumps({"image": IMAGE, "remoteUser": "dev"}),
        "data.bin": BINARY,
        "run.sh": "#!/bin/sh\necho ran",
        **dict.fromkeys(ODD_NAMES, "odd"),
    }
    root = write(machine.folder / "shop", files)
    (root / "run.sh").chmod(0o755)
    (root / "link").symlink_to("run.sh")
    start = await snapshot_project(load_project(root), DEFAULT_AGENT.layout, execute)
    workspace = Workspace(machine.folder / "place", "shop", "", execute)
    await workspace.create(
        await make_seed(
            open_store(root, execute), await agents_tree(start), machine.folder / "seed"
        )
    )

    execution = {**KINDS[request.param], "env": ["LISTED"]}
    suite = ResolvedSuite(name="a", prompt="a", acceptance_criteria=["a"], execution=execution)
    env = machine.env | {"LISTED": "it's here"}
    sandboxes = Sandboxes(
        DEFAULT_AGENT.program, root, root, Runtime(None if local else "podman"), env, {}, execute
    )
    sandbox = await sandboxes.open(suite, suite.execution.backend, workspace, progress=print)
    try:
        await sandbox.start()
        yield Box(sandbox, workspace)
    finally:
        await sandbox.stop()
        await sandbox.stop()
        await sandboxes.close()
    assert not (podman and podman.holding(f"zelda.project={sandboxes.project}"))


# Starting a container takes most of a test's time, so several checks share one.
async def test_files_go_in_and_come_back(box):
    await check_files_arrive_whole_and_belong_to_the_user(box)
    await check_changes_come_back_whole(box)
    await check_copying_in_replaces_and_removes(box)


async def test_commands_run_and_can_be_stopped(box):
    await check_exit_codes_and_large_output(box)
    await check_the_entrance_leads_to_claude_code_with_its_files(box)
    await check_a_time_out_ends_what_that_command_started_and_no_more(box)
    await check_a_cancel_returns_at_once(box)


async def check_files_arrive_whole_and_belong_to_the_user(box):
    script = """
        sha256sum < data.bin; ./link; readlink link; echo "$LISTED"; git status --porcelain
        find . ! -user "$(id -u)"; touch new && rm new && cat ./-dash with*e grö* quote* aaa*
    """
    digest = hashlib.sha256(BINARY).hexdigest()
    assert await box.run(script) == (0, f"{digest}  -\nran\nrun.sh\nit's here\n{'odd' * 5}")


async def check_changes_come_back_whole(box):
    await box.run(
        "cp data.bin 'copy ü'; ln data.bin hard; rm with*e; chmod -x run.sh; ln -s /etc/passwd out"
    )
    await box.sandbox.copy_out()

    changes = {change.path: change.change for change in read_patch(await box.workspace.diff())}
    assert changes == dict.fromkeys(["copy ü", "hard", "out"], "added") | {
        "with space": "deleted",
        "run.sh": "modified",
    }
    root = box.workspace.root
    assert (root / "copy ü").read_bytes() == (root / "hard").read_bytes() == BINARY
    assert str((root / "out").readlink()) == "/etc/passwd"
    assert (root / "hard").stat().st_uid == os.getuid()


async def check_copying_in_replaces_and_removes(box):
    write(box.workspace.root, {"tests/new.txt": "new", "data.bin": "replaced"})
    (box.workspace.root / "run.sh").unlink()
    await box.sandbox.copy_in(["tests/new.txt", "data.bin", "run.sh"])

    script = "test ! -e run.sh && touch tests/mine && cat tests/new.txt data.bin"
    assert await box.run(script) == (0, "newreplaced")


async def check_exit_codes_and_large_output(box):
    assert await box.run("echo out; echo err >&2; exit 125") == (125, "out\nerr\n")
    assert (await box.run("no-such-command"))[0] == 127

    sizes = []
    done = await box.sandbox.execute(
        "head -c 50000000 /dev/zero", timeout=120, on_output=lambda chunk: sizes.append(len(chunk))
    )
    assert done.ok and sum(sizes) == 50_000_000


async def check_a_time_out_ends_what_that_command_started_and_no_more(box):
    kept, ended = (f"600.{os.getpid()}{n}" for n in (1, 2))
    await box.run(f"setsid sleep {kept} >/dev/null 2>&1 &")

    code, _ = await box.run(f"setsid sleep {ended} >/dev/null 2>&1 & sleep {ended}", timeout=2)

    assert (code, await box.count(kept), await box.count(ended)) == (None, 1, 0)


async def check_a_cancel_returns_at_once(box):
    started = asyncio.Event()
    running = asyncio.create_task(
        box.sandbox.execute("echo; sleep 600", timeout=600, on_output=lambda _: started.set())
    )
    await started.wait()
    running.cancel()
    await asyncio.wait([running], timeout=30)
    assert running.cancelled()


async def check_the_entrance_leads_to_claude_code_with_its_files(box):
    way = await box.sandbox.enter({"SECRET": "only-for-the-agent"}, {"a b.json": b'{"$x": "\'"}'})
    done = await execute(Command([*way.argv, "--version"], cwd=way.cwd, env=way.env))

    assert "Claude Code" in done.text and "only-for-the-agent" not in str(way.argv)
    script = f"cat '{box.sandbox.agent_home}/a b.json'; echo $SECRET"
    assert await box.run(script) == (0, '{"$x": "\'"}\n')
