"""Open a shell where an evaluation worked. Its workspace is made again from snapshot and patch."""

import contextlib
import os
from pathlib import Path

from zelda.config.project import Project
from zelda.config.resolution import ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.metrics.checks import set_up
from zelda.operations.dialogue import Dialogue
from zelda.operations.keyless import keyless_sandboxes
from zelda.process import Command, Executor, run_in_foreground
from zelda.records.evaluation import Evaluation, Provenance
from zelda.records.results import Results
from zelda.runs.ids import find_id
from zelda.runs.status import read_evaluation
from zelda.sandbox.detection import Runtime, detect_runtime
from zelda.sandbox.engine import Engine
from zelda.sandbox.placement import no_runtime
from zelda.sandbox.protocol import Sandbox
from zelda.sandbox.salvage import salvage, sandbox_names, unsaved_mark
from zelda.sandbox.source import SANDBOX_LABEL
from zelda.workspace.handover import claim, hand_over, handed_root, handed_seed
from zelda.workspace.places import (
    open_store,
    project_key,
    remove_tree,
    repository_of,
    seeds_folder,
)
from zelda.workspace.stage import lay_over, stage_folder, take_back
from zelda.workspace.workspace import Seed, Workspace, make_seed, workspace_of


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
            await workspace.create(seed)
        elif runtime.name:
            folder = stage_folder(workspace.folder)
            live = Workspace(folder, workspace.root.name, origin.project_folder, execute)
            cleanup.push_async_callback(live.remove)
            await live.create(seed)
        repository = repository_of(project.root, origin.project_folder)
        sandboxes = keyless_sandboxes(project, repository, runtime, execute)
        cleanup.push_async_callback(sandboxes.close)
        sandbox = await sandboxes.open(suite, backend, live, dialogue.inform)
        cleanup.push_async_callback(sandbox.stop)
        await sandbox.start()
        if is_new:
            await _set_up(sandbox, suite, dialogue)
            await _lay_patch(results.patch(evaluation.id), workspace, sandbox, dialogue)
            await hand_over(workspace.folder, workspace.root, seed, execute)
        elif live is not workspace:  # Installed dependencies went with the last container.
            await _set_up(sandbox, suite, dialogue)
            await sandbox.copy_in(lay_over(workspace.root, live.root))

        if runtime.name:
            unsaved_mark(workspace.folder).write_text(sandbox.root, "utf-8")
        place = "in a container" if runtime.name else "on this machine"
        dialogue.inform(f"A shell in the workspace of {evaluation.id}, {place}. `exit` leaves it.")
        way = sandbox.shell()
        done = run_in_foreground(Command(way.argv, cwd=way.cwd, env=way.env))
        await sandbox.copy_out(with_git=True)
        if live is not workspace:
            take_back(live.root, workspace.root)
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


async def _set_up(sandbox: Sandbox, suite: ResolvedSuite, dialogue: Dialogue) -> None:
    """A failure is no reason to refuse: it may be what the person has come to look into."""
    try:
        await set_up(sandbox, suite, dialogue.inform)
    except ZeldaError as error:
        if error.code is not Code.SETUP_COMMAND_FAILED:
            raise
        dialogue.warn(error.message)
    await sandbox.copy_out()  # What is laid over it starts from what setupCommand left.


async def _lay_patch(
    patch: bytes | None, workspace: Workspace, sandbox: Sandbox, dialogue: Dialogue
) -> None:
    await workspace.mark_baseline()
    if patch is None:
        dialogue.warn("No changes were stored, so this is the workspace as the agent got it.")
    elif patch:
        await sandbox.copy_in(await workspace.apply(patch))
