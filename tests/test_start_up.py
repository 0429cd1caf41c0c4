import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("zelda.cli.main", {"typer"}),
        ("zelda.cli.app", {"pydantic", "rich", "asyncio", "claude_agent_sdk"}),
        ("zelda.lsp.server, zelda.lsp.running", {"claude_agent_sdk", "distributed"}),
        ("zelda.worker.work, zelda.worker.here", {"distributed"}),
        ("zelda.worker.work, zelda.worker.cluster.dispatch", {"claude_agent_sdk"}),
    ],
)
def test_heavy_imports_stay_out(modules, heavy):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    )
    assert not heavy & set(loaded.stdout.split())
