"""Runs on a real Dask cluster, whose machines share no folder with the project's."""

import contextlib
import json
import signal
import socket
import socketserver
import threading
from collections import Counter

import pytest

from tests.cluster import Cluster
from tests.machine import (
    DONE,
    KEY,
    bash,
    events,
    eventually,
    finish,
    stored,
    suite,
    tested_by,
    write,
)
from zelda.agents.scripted.script import Step

pytestmark = pytest.mark.flow


@pytest.fixture
def cluster(tmp_path):
    made = Cluster(tmp_path).start_scheduler()
    yield made
    made.close()


def statuses(run):
    return [evaluation["status"] for evaluation in run["evaluations"]]


def sessions(model):
    return sum(request.role == "agent" and not request.replies for request in model.requests)


def logged(project, type):
    return [e for e in map(json.loads, events(project).splitlines()) if e["type"] == type]


def test_a_killed_workers_evaluation_runs_elsewhere_and_is_recorded_once(machine, cluster):
    files = {
        "CLAUDE.md": "Mind the walrus.",
        "zelda/test-a.yaml": tested_by("sh hidden.sh", hiddenTests=["hidden.sh"]),
        "zelda/a/hidden.sh": "grep uncommitted made",
    }
    project = write(machine.project(files), {"draft": "uncommitted"})
    one = cluster.machine("one").serve(agent=[bash("cp draft made"), DONE])
    cluster.machine("two").serve(agent=[bash("sleep 500")])
    cluster.start_workers("one", "two")

    running = machine.start(project, "run", "--trials", 4, "--scheduler", cluster.address, "--json")
    eventually(lambda: "sleep 500" in events(project))
    cluster.processes["two"].kill()
    ran = finish(running)

    assert (ran.code, [e["outcome"] for e in ran.json["evaluations"]]) == (0, ["passed"] * 4)
    assert "2 workers with 2 slots" in ran.err and "two was lost" in events(project)
    finished = Counter(event["task_id"] for event in logged(project, "evaluation_finished"))
    assert list(finished.values()) == [1] * 4 and sessions(one) == 4
    assert "Mind the walrus" in one.heard() and cluster.log("one").count("'open_remote_run'") == 1
    last = ran.json["evaluations"][-1]
    assert stored(project, last)["worker"] == "one"
    assert machine.zelda(project, "apply", last["id"]).code == 0 and (project / "made").exists()
    eventually(lambda: not cluster.leftovers("one") + cluster.leftovers("two"))


def test_work_that_was_stored_is_only_graded_after_its_worker_is_lost(machine, cluster):
    project = machine.project({"zelda/test-a.yaml": tested_by("sh ~/check && test -f made")})
    models = {}
    for name, check in [("slow", "touch ~/checking; sleep 500"), ("late", "true")]:
        write(cluster.machine(name).home, {"check": check})
        models[name] = cluster.machine(name).serve(agent=[bash("touch made"), DONE])
    cluster.start_workers("slow")

    running = machine.start(project, "run", "--scheduler", cluster.address, "--json")
    eventually((cluster.machine("slow").home / "checking").exists)
    cluster.processes["slow"].terminate()
    eventually(lambda: "Waiting for a free worker" in events(project))
    cluster.start_workers("late")
    evaluation = finish(running).only

    assert (evaluation["outcome"], stored(project, evaluation)["worker"]) == ("passed", "late")
    assert (sessions(models["slow"]), sessions(models["late"])) == (1, 0)
    assert (
        evaluation["costUsd"]
        == stored(project, evaluation, "transcript.json")["metadata"]["costUsd"]
    )
    eventually(lambda: not cluster.leftovers("slow"))


def test_cancel_budget_and_resume(machine, cluster):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    hold = [Step(**bash("touch begun; echo > ~/begun; sleep 500"))]
    model = cluster.machine("one").serve(lambda request: hold[0])
    there = ["--scheduler", cluster.start_workers("one").address, "--json"]

    machine.zelda(project, "run", "--trials", 3, "--jobs", 2, "--detach", *there)
    eventually((cluster.machine("one").home / "begun").exists)
    eventually(lambda: "Waiting for a free worker" in events(project))
    cancelled = machine.zelda(project, "cancel", "--json").json

    assert statuses(cancelled) == ["cancelled"] * 3 and sessions(model) == 1
    (begun,) = (e for e in cancelled["evaluations"] if stored(project, e)["worker"])
    assert "begun" in stored(project, begun, "changes.patch")
    eventually(lambda: not cluster.leftovers("one"))

    hold[0] = None
    budget = cancelled["costUsd"] + 0.00001
    limited = machine.zelda(project, "resume", "--jobs", 1, "--budget", budget, *there).json
    assert statuses(limited) == ["done", "cancelled", "cancelled"] and "budget" in limited["reason"]

    machine.serve()
    here = machine.zelda(project, "resume", "--budget", 9, "--json")
    assert statuses(here.json) == ["done"] * 3 and "goes on here" in here.err
    assert sessions(model) == 2


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_lost_scheduler_leaves_a_run_to_resume(machine, cluster, how):
    project = machine.project({"zelda/test-a.yaml": tested_by("true")})
    hold = [Step(**bash("sleep 500"))]
    model = cluster.machine("one").serve(lambda _: hold[0] if len(model.requests) > 1 else None)
    there = ["--scheduler", cluster.start_workers("one").address, "--json"]

    running = machine.start(project, "run", "--trials", 3, *there)
    eventually(lambda: "sleep 500" in events(project))
    cluster.processes["scheduler"].send_signal(how)
    broken = finish(running)

    assert (broken.code, statuses(broken.json)) == (2, ["done", "error", "error"])
    assert broken.json["evaluations"][1]["error"]["code"] == "SCHEDULER_UNREACHABLE"
    eventually(lambda: cluster.processes["one"].poll() is not None and not cluster.leftovers("one"))

    hold[0] = None
    there = ["--scheduler", cluster.start_scheduler().start_workers("one").address, "--json"]
    assert statuses(machine.zelda(project, "resume", *there).json) == ["done"] * 3
    assert sessions(model) == 4


def test_a_killed_client_leaves_no_agent_running(machine, cluster):
    project = machine.project({"zelda/test-a.yaml": suite()})
    worker = cluster.machine("one")
    worker.serve(agent=[bash("sleep 500")])
    cluster.start_workers("one")

    machine.zelda(project, "run", "--scheduler", cluster.address, "--detach")
    eventually(lambda: worker.is_running("sleep"))
    machine.close()

    eventually(lambda: not worker.is_running("sleep"))


def test_what_a_cluster_lacks_is_said_before_anything_is_planned(machine, cluster, closed_port):
    project = machine.project({"zelda/test-a.yaml": suite()})
    machine.serve()

    def refusal(*options, at=cluster.address):
        error = machine.zelda(project, "run", "--scheduler", at, *options, "--json").json["error"]
        return f"{error['code']}: {error['message']}"

    assert refusal(at="").startswith("INVALID_ARGUMENT")
    assert refusal(at="tcp://127.0.0.1:x").startswith("SCHEDULER_UNREACHABLE")
    assert "no answer" in refusal(at=f"tcp://127.0.0.1:{closed_port}")
    assert refusal().startswith("CLUSTER_EMPTY")
    cluster.start_workers("bare")
    assert refusal() == "API_KEY_MISSING: The worker bare has no API key in its environment"
    assert refusal("--backend", "container").startswith("RUNTIME_UNAVAILABLE: On the worker bare")
    cluster.start_workers("old", options=OLD)
    assert refusal().startswith("VERSION_MISMATCH: The worker old has Zelda 0.0.1")
    assert not list(project.glob(".zelda/runs/*"))


OLD = ["--preload", "import zelda; zelda.__version__ = '0.0.1'"]


def test_a_worker_of_another_version_that_joins_later_stops_the_run(machine, cluster):
    project = machine.project({"zelda/test-a.yaml": suite()})
    cluster.machine("one").serve(agent=[bash("sleep 500")])
    there = ["--scheduler", cluster.start_workers("one").address, "--json"]

    running = machine.start(project, "run", "--trials", 3, *there)
    eventually(lambda: "sleep 500" in events(project))
    cluster.start_workers("old", options=OLD).processes["one"].kill()

    assert {e["error"]["code"] for e in finish(running).json["evaluations"]} == {"VERSION_MISMATCH"}


def test_no_key_passes_through_the_scheduler(machine, cluster):
    own = "sk-ant-the-clients-own-key"
    project = machine.project({"CLAUDE.md": "# Rule\nText.", "zelda/test-a.yaml": suite()})
    write(project, {".env": f"ANTHROPIC_API_KEY={own}"})
    cluster.machine("one").serve(agent=[bash("env | tee leak"), {"say": f"It is {KEY}."}])

    with Tap(cluster.port) as tap:
        cluster.start_workers("one", at=tap.address)
        ran = machine.zelda(project, "ablate", "--trials", 1, "--scheduler", tap.address, "--json")

    assert statuses(ran.json) == ["done"] * 2
    assert b"It is [redacted]" in tap.heard and b"zelda.worker.cluster.task" in tap.heard
    assert KEY.encode() not in tap.heard and own.encode() not in tap.heard
    for name in ("changes.patch", "transcript.json"):  # They travel compressed.
        text = str(stored(project, ran.json["evaluations"][0], name))
        assert "HOME=" in text and KEY not in text


class Tap(socketserver.ThreadingTCPServer):
    """Stands before the scheduler, and keeps all that passes in either direction."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.address = f"tcp://127.0.0.1:{self.server_address[1]}"
        self.port, self.streams = port, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def heard(self):
        return b"".join(self.streams)

    def finish_request(self, near, _):
        with socket.create_connection(("127.0.0.1", self.port)) as far:
            threading.Thread(target=self._relay, args=(far, near), daemon=True).start()
            self._relay(near, far)

    def _relay(self, source, target):
        self.streams.append(stream := bytearray())
        with contextlib.suppress(OSError):
            while chunk := source.recv(1 << 16):
                stream += chunk
                target.sendall(chunk)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def test_a_worker_blinds_the_judge_with_the_text_of_every_variant(machine, cluster):
    judged = suite(metrics={"requirementFulfillment": True})
    project = machine.project({"zelda/test-a.yaml": judged, "CLAUDE.md": "Mind the walrus."})
    write(cluster.machine("one").home, {"note": "Mind the walrus.\nFeed the seal."})
    model = cluster.machine("one").serve(
        agent=[bash(f"cat {cluster.machine('one').home}/note"), DONE], judge=[{"verdict": "fail"}]
    )
    cluster.start_workers("one")

    options = ["--against", "none", "--trials", 1, "--scheduler", cluster.address, "--json"]
    assert statuses(machine.zelda(project, "run", *options).json) == ["done"] * 2

    assert model.heard("judge").count("Feed the seal") == 2 and "walrus" not in model.heard("judge")


def test_a_comparison_stops_once_it_is_settled_across_a_budget_and_a_cluster(machine, cluster):
    project = machine.project({"CLAUDE.md": "MARK", "zelda/test-a.yaml": tested_by("test -f made")})
    # Without the mark the agent is slower and dearer too, so no measure holds the run open.
    script = {
        "cases": [{"when": "MARK", "agent": [bash("touch made"), DONE]}],
        "agent": [bash("true"), bash("sleep 1"), DONE],
    }
    machine.serve(**script)
    cluster.machine("one").serve(**script)

    begun = machine.zelda(project, "run", "--against", "none", "--budget", 0.00001, "--json").json
    assert (len(begun["evaluations"]), begun["comparisons"][0]["stoppedEarly"]) == (40, False)

    there = ["--scheduler", cluster.start_workers("one").address, "--json"]
    ended = machine.zelda(project, "resume", "--budget", 9, *there)

    (comparison,) = ended.json["comparisons"]
    assert (ended.code, comparison["verdict"], comparison["stoppedEarly"]) == (0, "better", True)
    assert (statuses(ended.json), ended.json["plannedEvaluationCount"]) == (["done"] * 20, 40)
    assert len(machine.zelda(project, "list", "--json").json["evaluations"]) == 20
    assert "nothing left" in machine.zelda(project, "resume").err
