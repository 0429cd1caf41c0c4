"""Finds what the agent really loads for a suite, by starting it against the scripted model."""

import json
import sys
from collections.abc import Sequence, Set
from dataclasses import dataclass

from zelda.agents.registry import agent_of
from zelda.agents.scripted.script import Script, Step
from zelda.commands.dialogue import Dialogue
from zelda.commands.preflight.machine import run_preflight
from zelda.commands.preflight.suites import on_backend
from zelda.config.models import Backend, Metrics
from zelda.config.project import Project, load_suites
from zelda.errors import Code, ZeldaError
from zelda.language.setup_files.collect import dropped_config
from zelda.process import Command, Executor
from zelda.records.evaluation import Evaluation, EvaluationSpec
from zelda.report.details import failed_hooks
from zelda.report.terminal.findings import shown_path
from zelda.report.terminal.preview import Preview, PreviewRow
from zelda.runs.plan import Plan
from zelda.setup.arrival import arrivals
from zelda.setup.faults import ERRORS, sentence
from zelda.setup.files import SetUp
from zelda.setup.pieces import estimate_tokens, imported_project_files, pieces
from zelda.workspace.places import using_store
from zelda.workspace.project_snapshot import snapshot_project


async def preview(
    project: Project, name: str, backend: Backend | None, dialogue: Dialogue, execute: Executor
) -> Preview:
    with using_store(project.root, execute):
        return await _preview(project, name, backend, dialogue, execute)


async def _preview(
    project: Project, name: str, backend: Backend | None, dialogue: Dialogue, execute: Executor
) -> Preview:
    suite = load_suites(project, [name])[0]
    suite = on_backend(suite, backend).model_copy(update={"metrics": Metrics()})
    ground = await run_preflight(project, [suite], dialogue, execute, scripted=True)
    start = await snapshot_project(project, agent_of(suite.execution).layout, execute)
    servers = start.setup.mcp_servers(suite.execution.mcp_servers)
    await ground.ask(project, start.setup.outsiders(suite.execution.mcp_servers), dialogue)
    with start.history(dialogue.inform) as history:
        cell = EvaluationSpec.of(
            await start.provenance(suite, history), ground.backends[0], scripted=True
        )
    # The delay gives the agent time to report what it has loaded.
    plan = Plan(
        script=Script(agent=[Step(say="Done.", delay=1)]), runtime=ground.runtime, cells=[cell]
    )

    argv = [sys.executable, "-P", "-m", "zelda.worker.preview", str(project.root)]
    done = await execute(Command(argv, stdin=plan.model_dump_json().encode()))
    if not done.ok:
        cause = "".join(done.stderr.strip().splitlines()[-1:])
        raise ZeldaError(
            Code.EXECUTION_SESSION_FAILED, f"The preview failed: {cause}", "See `zelda doctor`."
        )
    *records, request = done.stdout.splitlines()
    *failed, last = map(Evaluation.model_validate_json, records)
    if last.error:
        raise last.error.as_error()

    errors = [*start.warnings, *(record.error.message for record in failed if record.error)]
    loaded = {id for id, use in last.usage.items() if use.loaded}
    if last.provenance and last.provenance.loaded:
        loaded |= {f"plugin:{name}" for name in last.provenance.loaded.plugins}
    names = [server.name for server in servers]
    dropped = [
        f"{shown_path(one.file, project.root)}:{one.line}: {one.finding.message}"
        for one in dropped_config(project.root)
    ]
    session = Started(json.loads(request), loaded, names, errors, [*dropped, *failed_hooks(last)])
    return preview_of(suite.name, start.setup, session, agent_of(suite.execution).program.title)


@dataclass(frozen=True)
class Started:
    """Holds what the start of a session showed."""

    request: str
    loaded: Set[str]
    """The agent itself reported these pieces, which is all that is known of a server."""
    servers: Sequence[str] = ()
    errors: Sequence[str] = ()
    warnings: Sequence[str] = ()


def preview_of(suite: str, setup: SetUp, session: Started, agent: str = "The agent") -> Preview:
    """Holds the set-up against the request that the agent sent."""
    faults = setup.reading.faults
    errors = [*(sentence(one, setup) for one in faults if one.cause in ERRORS), *session.errors]
    warnings = [sentence(one, setup) for one in faults if one.cause not in ERRORS]
    warnings += [*setup.reading.additions.unreachable, *session.warnings]
    known = [piece for piece in pieces(setup) if piece.kind != "file"]
    known += imported_project_files(setup)
    arrived, rows = arrivals(known, session.request), []
    for piece in known:
        text, reach = arrived.get(piece.id, ""), piece.reach
        loaded = bool(text) if piece.sent else reach.when == "start" and piece.id in session.loaded
        later = reach.detail if reach.when in ("later", "asked") and not loaded else None
        never = reach.detail if reach.when == "never" and not loaded else None
        if piece.kind == "mcp" and piece.name not in session.servers:
            later = "not in execution.mcpServers"
        tokens = estimate_tokens(text) if loaded else piece.tokens if later else 0
        size = len(piece.content)
        rows.append(PreviewRow(piece.id, piece.kind, size, tokens, loaded, later, never))
        if reach.when != "start" or text == piece.sent:
            continue
        if text:
            warnings.append(
                f"{piece.id} lost its description, in whole or in part: {agent} has room for only "
                "so many. Shorten the descriptions, or keep fewer skills."
            )
        elif piece.id in session.loaded or piece.kind == "file":
            warnings.append(f"The text of {piece.id} is not in the request that {agent} sent.")
        else:
            errors.append(f"{agent} did not load {piece.id}.")
    return Preview(suite, rows, errors, warnings)
