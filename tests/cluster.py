"""A real Dask scheduler and workers on loopback, each on a clean machine of its own."""

import re
import subprocess

import psutil

from tests.machine import SCRIPTS, Machine, eventually


class Cluster:
    def __init__(self, folder, env=None, protocol="tcp"):
        self.folder = folder
        self.env = env or {}
        self.protocol = protocol
        self.address = self.port = None
        self.machines = {}
        self.processes = {}

    def machine(self, name):
        if name not in self.machines:
            (self.folder / name).mkdir(parents=True)
            self.machines[name] = Machine(self.folder / name)
            self.machines[name].env |= self.env
        return self.machines[name]

    def start_scheduler(self):
        """Start it on a port of its own choice, which nothing else can take in the meantime."""
        self._start("scheduler", "scheduler", "--port", 0, "--protocol", self.protocol)
        found = self._wait_for("scheduler", r"Scheduler at: +(\S+:(\d+))\n")
        self.address, self.port = found[1], int(found[2])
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

    def _wait_for(self, name, pattern):
        process = self.processes[name]
        eventually(lambda: re.search(pattern, self.log(name)) or process.poll() is not None)
        found = re.search(pattern, self.log(name))
        assert found, self.log(name)
        return found

    def log(self, name):
        return (self.machines[name].folder / "log").read_text()

    def leftovers(self, name):
        """The processes and files of evaluations that are still on a worker's machine."""
        machine, own = self.machines[name], self.processes[name].pid
        running = [p.pid for p in machine.processes() if p.pid != own and not _is_pythons_own(p)]
        return running + machine.cached("*/*")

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
