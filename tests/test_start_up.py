import subprocess
import sys

import pytest


@pytest.mark.slow
@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("zelda.cli.main", {"typer"}),
        ("zelda.cli.app", {"pydantic", "rich", "asyncio", "claude_agent_sdk"}),
        ("zelda.lsp.server, zelda.lsp.requests.commands", {"claude_agent_sdk", "distributed"}),
        ("zelda.lsp.server", {"zelda.commands.run", "zelda.runs.status", "rich"}),
        ("zelda.worker.lifecycle, zelda.worker.here", {"distributed"}),
        ("zelda.worker.lifecycle, zelda.worker.cluster.dispatch", {"claude_agent_sdk"}),
    ],
)
def test_heavy_imports_stay_out(modules, heavy):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    )
    assert not heavy & set(loaded.stdout.split())
