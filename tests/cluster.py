"""A real Dask scheduler and workers on loopback, each on a clean machine of its own."""

import socket
import subprocess

import psutil

from tests.machine import SCRIPTS, Machine, eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Cluster:
    def __init__(self, folder, env=None, protocol="tcp"):
        self.folder = folder
        self.env = env or {}
        self.port = free_port()
        self.protocol = protocol
        self.address = f"{protocol}://127.0.0.1:{self.port}"
        self.machines = {}
        self.processes = {}

    def machine(self, name):
        if name not in self.machines:
            (self.folder / name).mkdir(parents=True)
            self.machines[name] = Machine(self.folder / name)
            self.machines[name].env |= self.env
        return self.machines[name]

    def start_scheduler(self):
        options = ["--port", self.port, "--protocol", self.protocol]
        self._start("scheduler", "scheduler", *options)
        self._wait_for("scheduler", "Scheduler at:")
        return self

    def start_workers(self, *names, slots=1, options=(), at=None):
        for name in names:
            common = ["--name", name, "--nthreads", slots, "--no-nanny", "--memory-limit", 0]
            self._start(name, "worker", at or self.address, *common, *options)
        for name in names:
            self._wait_for(name, "Registered to:")
        return self

    def _start(self, name, *arguments):
        machine = self.machine(name)
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [SCRIPTS / "dask", *map(str, arguments), *loopback]
        with (machine.folder / "log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                command, cwd=machine.home, env=machine.env, stdout=log, stderr=log
            )

    def _wait_for(self, name, words):
        eventually(lambda: words in self.log(name) or self.processes[name].poll() is not None, 90)
        assert words in self.log(name)

    def log(self, name):
        return (self.machines[name].folder / "log").read_text()

    def leftovers(self, name):
        """The processes and files of evaluations that are still on a worker's machine."""
        machine, own = self.machines[name], self.processes[name].pid
        running = [p.pid for p in machine.processes() if p.pid != own and not _is_pythons_own(p)]
        return running + list(machine.home.glob(".cache/zelda/*/*"))

    def close(self):
        for machine in self.machines.values():
            machine.close()
        for process in self.processes.values():
            process.wait()


def _is_pythons_own(process):
    try:
        return "resource_tracker" in " ".join(process.cmdline())
    except psutil.Error:
        return True
