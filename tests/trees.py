async def agents_tree(start):
    """What the agent gets for a suite without `repo` or `ref`."""
    tree, _ = await start.workspace_tree(start.working, start.working)
    return tree
