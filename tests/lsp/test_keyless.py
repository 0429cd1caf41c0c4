"""The extension's requests that need no key."""

import pytest

from tests.lsp.test_commands import editor_on
from tests.machine import tested_by

pytestmark = pytest.mark.flow


async def test_check_audit_and_verify_answer_without_a_key_or_a_terminal(machine):
    files = {"CLAUDE.md": "See @docs/gone.md\n", "zelda.config.yaml": ""}
    project = machine.project(files | {"zelda/test-a.yaml": tested_by("true")})
    async with editor_on(machine) as editor:
        ask, place = editor.client.protocol.send_request_async, {"uri": project.as_uri()}
        checked = await ask("zelda/check", place)
        audited = await ask("zelda/audit", place)
        verified = await ask("zelda/verify", place | {"suite": "a"})

    assert (project / "CLAUDE.md").as_uri() in checked.uris
    assert not audited.ok and "has no session" in audited.summary
    assert editor.asked[0].startswith("Run the suites' commands on this machine?")
    assert not verified.ok and verified.summary.startswith("a: invalid. ")
