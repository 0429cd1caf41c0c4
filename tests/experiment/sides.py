"""Lays out the sides of a project as a run does, and reads the files that each agent would get."""

from dataclasses import dataclass

from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project
from zelda.config.resolution import ResolvedSuite
from zelda.experiment.sides import lay_out_sides
from zelda.process import execute
from zelda.workspace.project_snapshot import snapshot_project


@dataclass
class LaidOut:
    workspaces: dict
    """For each variant's name, this lists each suite's files with their content."""
    origins: dict
    notes: str

    def files(self, variant="working-tree"):
        (files,) = self.workspaces[variant]
        return files


def differing(one, other):
    return {path for path in one | other if one.get(path) != other.get(path)}


async def snapshot(root):
    return await snapshot_project(load_project(root), DEFAULT_AGENT.layout, execute)


async def lay_out(root, *suites, against=None, ablate=None):
    start = await snapshot(root)
    with start.history(print) as history:
        return await lay_out_from(start, history, suites or [{}], against=against, ablate=ablate)


async def lay_out_from(start, history, suites, *, against=None, ablate=None):
    resolved = [
        ResolvedSuite(**{"name": "a", "prompt": "Do it.", "acceptance_criteria": ["a"], **keys})
        for keys in suites
    ]
    sides = await lay_out_sides(start, history, resolved, against, ablate)
    origins = {str(side.variant): side.origins for side in sides.each}
    workspaces = {
        name: [await _files(start.store, origin.workspace_tree) for origin in each]
        for name, each in origins.items()
    }
    return LaidOut(workspaces, origins, "\n".join(sides.notes))


async def _files(store, tree):
    entries = await store.entries(tree)
    contents = await store.read_blobs([entry.blob for entry in entries.values()])
    return {path: content.decode() for path, content in zip(entries, contents, strict=True)}
