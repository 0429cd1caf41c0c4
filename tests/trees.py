async def agents_tree(start):
    """Returns what the agent gets for a suite without `repo` or `ref`."""
    return await start.workspace_tree(start.working, {})
