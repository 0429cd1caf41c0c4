"""Reads the variables that a project's set-up gave the agent when a run was launched.

They can name an endpoint, which then serves all variants and the judge. They can also hold keys, so
they are read from the snapshot whenever they are needed, and are in no plan or result.
"""

from collections import defaultdict
from collections.abc import Iterable

from zelda.agents.registry import agent_named
from zelda.errors import Code, ZeldaError
from zelda.git import Store
from zelda.records.evaluation import Provenance
from zelda.setup.files import Scope
from zelda.workspace.trees import read_tree
from zelda.workspace.workspace import explain_missing_snapshot


async def project_variables(store: Store, origins: Iterable[Provenance | None]) -> dict[str, str]:
    found, redirections = [], defaultdict(set)
    starts = {(one.snapshot, one.project_folder, one.agent or "") for one in origins if one}
    for tree, folder, name in sorted(starts):
        agent = agent_named(name or None)
        with explain_missing_snapshot(store):
            snapshot = await read_tree(store, tree, Scope(agent.layout, folder))
        found.append(agent.variables_of(snapshot.setup))
        redirections[agent].add(frozenset(agent.redirecting(found[-1]).items()))
    if any(len(each) > 1 for each in redirections.values()):
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            "These evaluations were launched with settings that name different endpoints",
            "Name the runs that made them, one at a time.",
        )
    return {name: value for one in found for name, value in one.items()}
