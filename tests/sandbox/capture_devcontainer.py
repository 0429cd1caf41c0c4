"""Record the real devcontainer CLI and Compose for test_devcontainer_cli.py.

python -m tests.engine.private python -m tests.sandbox.capture_devcontainer
"""

import asyncio
import contextlib
import json
import os
import re
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from tests.engine.private import IMAGE, VARIABLE
from tests.machine import write
from tests.surroundings import require
from zelda.errors import ZeldaError
from zelda.process import execute
from zelda.sandbox.devcontainer.cli import DevcontainerCli

CAPTURES = Path(__file__).parent / "captures/devcontainer.json"
COMPOSE = """\
name: shop
services:
  app:
    build: {context: .., tags: ["shop:dev"]}
    image: shop
    container_name: shop-app
    volumes: ["../..:/workspaces", "data:/data", "/srv/docker.sock:/docker.sock"]
    networks: [office]
    privileged: true
  db:
    build: .
    image: shop-db
    ports: ["5432:5432"]
    pid: host
    volumes: ["disk:/disk", "./init.sql:/init.sql"]
volumes:
  data: {external: true}
  disk: {driver_opts: {type: none, o: bind, device: /srv/disk}}
networks:
  office: {external: true}
"""


async def main(scratch):
    folder, captures, latest = scratch / "work/shop", {}, {}
    program, compose = require("devcontainer"), require("docker-compose")
    places = {
        scratch: "/place",
        program.resolve().parents[4]: "/usr",
        os.environ[VARIABLE]: "/engine",
    }

    def neutral(text):
        for path, name in places.items():
            text = text.replace(str(path), name)
        return re.sub(r"linux \S+ x64", "linux", text)

    async def record(command):
        done = await execute(replace(command, on_output=None))
        latest.update(exitCode=done.exit_code, out=neutral(done.text), err=neutral(done.stderr))
        if command.on_output:
            command.on_output(done.stdout)
        return done

    async def capture(name, configuration, call):
        write(folder, {".devcontainer/devcontainer.json": json.dumps(configuration)})
        with contextlib.suppress(ZeldaError):
            await call
        captures[name] = dict(latest)

    write(folder, {".devcontainer/compose.yaml": COMPOSE})
    path = f"{os.environ['PATH']}{os.pathsep}{compose.parent}"
    env = {"PATH": path, "HOME": str(scratch), "TMPDIR": str(scratch)}
    env["DOCKER_HOST"] = f"unix://{scratch}/none"
    file = folder / ".devcontainer/devcontainer.json"
    cli = DevcontainerCli(program, "podman", record, env, folder, file, {"a": "b"})
    other = replace(cli, labels={"a": "c"})
    good = {"image": IMAGE, "remoteEnv": {"TEAM": "shop"}, "postCreateCommand": "printf ready"}
    bad = {"image": IMAGE, "postCreateCommand": "echo no luck; exit 3"}
    await capture("read-configuration", good, cli.read_configuration(merged=True))
    await capture("read-configuration failed", [], cli.read_configuration())
    await capture("build", good, cli.build("shop-image", len))
    broken = {"build": {"dockerfile": "Dockerfile"}}
    write(folder, {".devcontainer/Dockerfile": f"FROM {IMAGE}\nRUN echo no luck && false\n"})
    await capture("build failed", broken, cli.build("shop-image", len))
    await capture("up", good, cli.up(scratch, len))
    await capture("up failed", good | {"runArgs": ["--no-such"]}, other.up(scratch, len))
    container = json.loads(captures["up"]["out"].splitlines()[-1])["containerId"]
    await capture("run-user-commands", good, cli.run_user_commands(container, len))
    await capture("exec", good, cli.remote_environment(container))
    await capture("exec failed", good, other.remote_environment("absent"))

    async def set_up_another():
        await other.run_user_commands((await other.up(scratch, len)).container, len)

    await capture("run-user-commands failed", bad, set_up_another())
    await capture("config", good, cli.compose_model(["compose.yaml"]))
    await capture("config failed", good, cli.compose_model(["absent.yaml"]))
    versions = {
        "devcontainer": subprocess.check_output([program, "--version"], text=True).strip(),
        "docker-compose": next(
            (compose.parents[1] / "conda-meta").glob("docker-compose-*")
        ).name.split("-")[2],
    }
    CAPTURES.write_text(json.dumps({"versions": versions, **captures}, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
