"""Opens a shell where an evaluation worked. Its workspace is made again from snapshot and patch."""

import contextlib
import os
from pathlib import Path

from zelda.agents.registry import agent_named
from zelda.commands.dialogue import Dialogue
from zelda.commands.preflight.keyless import keyless_sandboxes
from zelda.config.project import Project
from zelda.errors import Code, ZeldaError
from zelda.preparation import SandboxPlan, prepare_sandbox
from zelda.process import Command, Executor, run_in_foreground
from zelda.records.evaluation import Evaluation, Provenance
from zelda.records.results import Results
from zelda.runs.ids import find_id
from zelda.runs.status import read_evaluation
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.container.salvage import salvage, sandbox_names, unsaved_mark
from zelda.sandbox.container.source import SANDBOX_LABEL
from zelda.sandbox.detection import Runtime, detect_runtime
from zelda.sandbox.placement import no_runtime
from zelda.sandbox.protocol import Sandbox
from zelda.workspace.handover import (
    claim,
    copy_to_stage,
    hand_over,
    handed_root,
    handed_seed,
    move_back_from_stage,
    stage_folder,
)
from zelda.workspace.patch_secrets import applicable
from zelda.workspace.places import (
    open_store,
    project_key,
    remove_tree,
    repository_of,
    seeds_folder,
)
from zelda.workspace.workspace import Seed, Workspace, make_seed, workspace_of

_ALTERED = (
    "A secret was blanked in the stored changes, so this is not quite the agent's work: text has "
    "[redacted] in its place, and a binary file that held it is left out."
)


async def open_shell(project: Project, id: str, dialogue: Dialogue, execute: Executor) -> Path:
    """Returns when the person leaves it, with the folder that keeps their changes."""
    results = Results(project.results_dir)
    evaluation = read_evaluation(results, find_id(results, id, "evaluation"))
    origin = _origin(evaluation)
    suite = origin.resolved_suite()
    backend = evaluation.execution_backend or suite.execution.backend
    runtime = await detect_runtime(execute) if backend == "container" else Runtime(None)
    if backend == "container" and not runtime.name:
        raise no_runtime(runtime, "this evaluation ran in a container, and so does its shell")
    workspace = workspace_of(evaluation, project_key(project.root), execute)

    async with contextlib.AsyncExitStack() as cleanup:
        if not cleanup.enter_context(claim(workspace.folder)):
            raise ZeldaError(
                Code.WORKSPACE_BUSY,
                f"A shell is open in the workspace of {evaluation.id}",
                "Use that one, or leave it first.",
            )
        if runtime.name:
            await _clear_killed_shell(workspace.folder, Engine(runtime.name, execute, os.environ))
        live, seed = workspace, handed_seed(workspace.folder)
        is_new = seed is None
        if seed is None:
            dialogue.inform("Preparing the workspace")
            seed = await _seed(project, evaluation.id, origin, execute)
            cleanup.callback(_remove_unless_handed_over, workspace.folder, seed.folder)
        elif runtime.name:
            folder = stage_folder(workspace.folder)
            live = Workspace(folder, workspace.root.name, origin.project_folder, execute)
            cleanup.push_async_callback(live.remove)
        repository = repository_of(project.root, origin.project_folder)
        sandboxes = keyless_sandboxes(
            project, repository, runtime, execute, agent_named(origin.agent)
        )
        cleanup.push_async_callback(sandboxes.close)
        if is_new or live is not workspace:
            # A failed setupCommand is no reason to refuse: it may be what the person looks into.
            sandbox = await prepare_sandbox(
                SandboxPlan(suite, backend, seed),
                live,
                sandboxes,
                cleanup,
                dialogue.inform,
                on_setup_failure=dialogue.warn,
            )
        else:  # The person's files on this machine are as they left them.
            sandbox = await sandboxes.open(suite, backend, live, dialogue.inform)
            cleanup.push_async_callback(sandbox.stop)
            await sandbox.start()
        if is_new:
            if results.has_altered_patch(evaluation.id):
                dialogue.warn(_ALTERED)
            await _lay_patch(results.patch(evaluation.id), workspace, sandbox, dialogue)
            await hand_over(workspace.folder, workspace.root, seed, execute)
        elif live is not workspace:  # Installed dependencies went with the last container.
            await sandbox.copy_in(copy_to_stage(workspace.root, live.root))

        if runtime.name:
            unsaved_mark(workspace.folder).write_text(sandbox.root, "utf-8")
        place = "in a container" if runtime.name else "on this machine"
        dialogue.inform(f"A shell in the workspace of {evaluation.id}, {place}. `exit` leaves it.")
        way = sandbox.shell()
        done = run_in_foreground(Command(way.argv, cwd=way.cwd, env=way.env))
        await sandbox.copy_out(with_git=True)
        if live is not workspace:
            move_back_from_stage(live.root, workspace.root)
        unsaved_mark(workspace.folder).unlink(missing_ok=True)
    if not done.started:
        raise ZeldaError(
            Code.FILE_ACCESS_FAILED, f"The shell did not start: {done.stderr}", "Check $SHELL."
        )
    return workspace.root


def _origin(evaluation: Evaluation) -> Provenance:
    if evaluation.unfinished:
        raise ZeldaError(
            Code.WORKSPACE_BUSY,
            f"{evaluation.id} is still under way",
            "Wait until it has ended, or cancel its run.",
        )
    if not evaluation.provenance:
        raise ZeldaError(
            Code.WORKSPACE_NOT_FOUND,
            f"{evaluation.id} has no snapshot to make a workspace from",
            f"The original stored it. Look in .zelda/workspaces/{evaluation.id}, or run it again.",
        )
    return evaluation.provenance


async def _clear_killed_shell(folder: Path, engine: Engine) -> None:
    names = sandbox_names(folder)
    left = [one for name in names for one in await engine.labelled(SANDBOX_LABEL, name)]
    await salvage(folder, [(engine, resource) for resource in left])
    for resource in left:
        await engine.remove(resource)


async def _seed(project: Project, id: str, origin: Provenance, execute: Executor) -> Seed:
    """It lasts as long as the workspace, whose ledger borrows from it."""
    folder = seeds_folder(project_key(project.root)) / id
    remove_tree(folder)
    try:
        return await make_seed(open_store(project.root, execute), origin.workspace_tree, folder)
    except ZeldaError:
        remove_tree(folder)
        raise


def _remove_unless_handed_over(folder: Path, seed: Path) -> None:
    if not handed_root(folder):
        remove_tree(folder)
        remove_tree(seed)


async def _lay_patch(
    patch: bytes | None, workspace: Workspace, sandbox: Sandbox, dialogue: Dialogue
) -> None:
    if patch is None:
        dialogue.warn("No changes were stored, so this is the workspace as the agent got it.")
    elif patch:
        await sandbox.copy_in(await workspace.apply(applicable(patch, workspace.root)))
