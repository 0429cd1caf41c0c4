"""What Claude Code really loads for a suite, found by starting it against the scripted model."""

import sys

from zelda.agent.script import Script, Step
from zelda.config.models import Backend, Metrics
from zelda.config.project import Project, load_suites
from zelda.errors import Code, ZeldaError
from zelda.operations.choice import on_backend
from zelda.operations.dialogue import Dialogue
from zelda.operations.ground import survey
from zelda.operations.start import capture
from zelda.process import Command, Executor
from zelda.records.evaluation import Evaluation
from zelda.report.preview import Preview, PreviewRow
from zelda.runs.plan import Plan, draft
from zelda.setup.faults import front_matter_fault, missing_imports
from zelda.setup.files import Scope
from zelda.setup.mcp import chosen_servers
from zelda.setup.pieces import Piece, front_matter, pieces


async def preview(
    project: Project, name: str, backend: Backend | None, dialogue: Dialogue, execute: Executor
) -> Preview:
    (suite,) = load_suites(project, [name])
    suite = on_backend(suite, backend).model_copy(update={"metrics": Metrics()})
    ground = await survey(project, [suite], dialogue, execute, scripted=True)
    start = await capture(project, execute)
    servers = chosen_servers(start.setup, suite.execution.mcp_servers)
    await ground.ask(project, servers, dialogue)
    with start.history(dialogue.inform) as history:
        cell = draft(await start.provenance(suite, history), ground.backends[0], scripted=True)
    # The delay gives Claude Code time to report what it has loaded.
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
    *failed, last = map(Evaluation.model_validate_json, done.stdout.splitlines())
    if last.error:
        raise last.error.as_error()

    problems = [*start.warnings, *missing_imports(start.setup)]
    problems += [record.error.message for record in failed if record.error]
    rows = []
    for piece in (piece for piece in pieces(start.setup) if piece.id in last.usage):
        loaded = last.usage[piece.id].loaded
        later = None if loaded else _later(piece, start.snapshot.scope, [s.name for s in servers])
        rows.append(
            PreviewRow(piece.id, piece.kind, len(piece.content), piece.tokens, loaded, later)
        )
        if fault := front_matter_fault(piece):
            problems.append(fault)
        elif not (loaded or later or piece.kind == "mcp"):
            problems.append(f"Claude Code did not load {piece.id}.")
    return Preview(suite.name, rows, problems)


def _later(piece: Piece, scope: Scope, servers: list[str]) -> str | None:
    """Why it is right that a piece is not loaded at the start."""
    if paths := front_matter(piece.content).get("paths"):
        return f"on reading {', '.join(map(str, paths)) if isinstance(paths, list) else paths}"
    if piece.kind == "mcp":
        return None if piece.name in servers else "not in execution.mcpServers"
    if piece.file.endswith("AGENTS.md"):
        return "only if imported, or without a CLAUDE.md"
    home = f"/{piece.file}".partition("/.claude/")[0].removesuffix("/CLAUDE.md").lstrip("/")
    return None if home in scope.chain else f"on working in {scope.relative(home)}"
