"""Record what the real programs answer, for the adapters' tests to replay.

python -m tests.engine.private python -m tests.sandbox.capture podman
python -m tests.engine.private python -m tests.sandbox.capture docker FOLDER_WITH_DOCKERD
AGENTBOX_COMMIT=… python -m tests.sandbox.capture agentbox SCRIPT
"""

import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

from tests.engine.private import IMAGE, VARIABLE
from tests.machine import eventually
from tests.sandbox.replay import CAPTURES
from zelda.process import Command, execute
from zelda.sandbox.container.agent_volume import WAIT
from zelda.sandbox.container.agentbox import build_image
from zelda.sandbox.container.engine import Engine


def entry(done, scratch):
    def anonymous(text):
        for folder in (str(scratch), os.environ.get(VARIABLE, str(scratch))):
            text = text.replace(folder, "/scratch")
        return re.sub(rf"\b{re.escape(socket.gethostname())}\b", "host", text)

    return {"exit": done.exit_code, "out": anonymous(done.text), "err": anonymous(done.stderr)}


async def engine_answers(name, scratch, env):
    answers = {}

    async def ask(key, *arguments, **options):
        done = await execute(Command([name, *arguments], **{"env": env, "timeout": 60} | options))
        answers[key] = entry(done, scratch)
        return done.text.split()

    async def both(key, *arguments, good, bad="absent", **options):
        await ask(f"{key} fails", *(w.replace("@", bad) for w in arguments), **options)
        return await ask(key, *(w.replace("@", good) for w in arguments), **options)

    label, archive = "zelda.project=p", scratch / "in.tar"
    with tarfile.open(archive, "w") as tar:
        tar.addfile(tarfile.TarInfo("file"))
    await ask("info", "info")
    dead = ["--host" if name == "docker" else "--url", f"unix://{scratch}/absent.sock"]
    await ask("info fails", *dead, "info")
    await both("image inspect", "image", "inspect", "--format", "{{.Id}}", "--", "@", good=IMAGE)
    await ask("pull fails", "pull", "--", "localhost:1/absent", merge_stderr=True)
    if name == "podman":  # It can pull from a file, and Docker only from a registry.
        await execute(Command([name, "save", "-o", f"{scratch}/image.tar", IMAGE], env=env))
        await ask("pull", "pull", "--", f"docker-archive:{scratch}/image.tar", merge_stderr=True)
    options = ["--detach", "--label", label, "--network", "none", "--entrypoint", "sh", "--"]
    (id,) = await both("run", "run", *options, "@", *WAIT, good=IMAGE, bad="localhost:1/absent")
    await both("volume create", "volume", "create", "--label", label, "@", good="data", bad="/")
    await ask("network create", "network", "create", "--internal", "--label", label, "net")
    for key, template in (("running", "{{.State.Running}}"), ("image", "{{.Image}}")):
        await both(key, "container", "inspect", "--format", template, "@", good=id)
    await both("exec", "exec", "--interactive", "@", "echo", "inside", good=id)
    await both("cp", "cp", "-", "@:/tmp", good=id, stdin=archive)
    await both("cp out", "cp", "@:/root", "-", good=id)
    answers["cp out"]["out"] = answers["cp out"]["out"].rstrip("\0")
    for kind in ("container", "volume", "network"):
        listing = [kind, "ls", *["--all"] * (kind == "container"), "--quiet", "--filter"]
        await ask(f"{kind} ls fails", *dead, *listing, f"label={label}")
        await ask(f"{kind} ls empty", *listing, "label=absent")
        (found,) = await ask(f"{kind} ls", *listing, f"label={label}")
        await both(f"{kind} inspect", kind, "inspect", "@", good=found)
    await both("stop", "stop", "-t", "30", "@", good=id)
    await ask("rm refused", *dead, "rm", "--force", "--volumes", id)
    await both("rm", "rm", "--force", "--volumes", "@", good=id)
    await both("volume rm", "volume", "rm", "@", good="data")
    await both("network rm", "network", "rm", "@", good="net")
    return subprocess.check_output([name, "--version"], env=env, text=True).strip(), answers


def start_docker(programs, scratch):
    """It ends with the private namespaces."""
    address = f"unix://{scratch}/docker.sock"
    path = f"{programs}/bin:{programs}/sbin:/usr/bin:/bin:/usr/sbin:/sbin"
    env = {"PATH": path, "HOME": str(scratch), "DOCKER_HOST": address}
    (scratch / "daemon.json").write_text(json.dumps({"deprecated-key-path": f"{scratch}/key"}))
    options = ["--host", address, "--iptables=false", "--bridge=none", "--storage-driver=vfs"]
    options += [f"--{name}={scratch}/{name}" for name in ("data-root", "exec-root", "pidfile")]
    options += [f"--config-file={scratch}/daemon.json", "--default-ulimit=nofile=1024:1024"]
    subprocess.Popen(["dockerd", *options], env=env, stderr=(scratch / "log").open("w"))
    eventually(
        lambda: not subprocess.run(["docker", "info"], env=env, capture_output=True).returncode, 20
    )
    image = subprocess.check_output(["tar", "-C", f"{os.environ[VARIABLE]}/image", "-c", "."])
    subprocess.run(["docker", "import", "-", IMAGE], input=image, env=env, check=True)
    return env


async def agentbox_answers(script, scratch):
    answers = {}
    shutil.copytree(script.parent, scratch / "agentbox")
    for key, exit in (("build", 0), ("build fails", 1)):
        stand_in = f'#!/bin/sh\necho "$1" >> {scratch}/calls\n[ "$1" != build ] || exit {exit}\n'
        (scratch / "docker").write_text(stand_in)
        (scratch / "docker").chmod(0o755)

        async def record(command, key=key):
            done = await execute(replace(command, on_output=None))
            answers[key] = entry(done, command.cwd)
            return done

        env = {"PATH": f"{scratch}:/usr/bin:/bin", "HOME": str(scratch)}
        await build_image(scratch / "agentbox" / script.name, Engine("docker", record, env), len)
        answers[key]["reached the engine"] = (scratch / "calls").read_text().split()
        (scratch / "calls").unlink()
    return os.environ["AGENTBOX_COMMIT"], answers


def main(name, place=None):
    assert name == "agentbox" or VARIABLE in os.environ, "Only beside the private engine."
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        if name == "agentbox":
            work = agentbox_answers(Path(place), scratch)
        else:
            env = start_docker(place, scratch) if place else dict(os.environ)
            work = engine_answers(name, scratch, env)
        version, answers = asyncio.run(work)
    content = {"version": version, "source": "captured", "answers": answers}
    (CAPTURES / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
