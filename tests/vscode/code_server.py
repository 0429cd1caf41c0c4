"""Starts real VS Code, as code-server on loopback, and a browser to look at it."""

import json
import re
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from tests.surroundings import require

# Nothing that would cover the editor, save a file behind a test's back, or use the network.
SETTINGS = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "editor.minimap.enabled": False,
    "editor.wordBasedSuggestions": "off",
    "files.autoSave": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "terminal.integrated.gpuAcceleration": "off",  # A canvas has no text to read.
    "testing.automaticallyOpenTestResults": "neverOpen",  # The panel would move what is clicked.
    "workbench.hover.delay": 3_600_000,  # A tooltip under the resting pointer would take clicks.
    "workbench.quickOpen.closeOnFocusLost": False,  # A view that opens late takes the focus.
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# A code-server window is a remote one, so these belong in the remote machine's settings. Among the
# user's settings they work only until VS Code has read their scope from the extension.
MACHINE_SETTINGS = {"zelda.serverPath", "zelda.pythonPath"}


def command(profile: Path, extensions: Path) -> list[str]:
    # The launcher calls the first `node` on PATH, which a test's clean PATH may lack.
    node = profile / "bin" / "node"
    if not node.exists():
        node.parent.mkdir(parents=True)
        node.symlink_to(require("node"))
    return [
        *("/bin/sh", "-c", 'PATH="$0:$PATH" exec "$@"', str(node.parent)),
        str(require("code-server")),
        *("--config", str(profile / "config.yaml")),
        *("--user-data-dir", str(profile)),
        *("--extensions-dir", str(extensions)),
    ]


def install(vsix: Path, profile: Path, extensions: Path) -> None:
    subprocess.run(
        [*command(profile, extensions), "--install-extension", str(vsix)],
        env={"HOME": str(profile), "PATH": "/usr/bin:/bin", "EXTENSIONS_GALLERY": "{}"},
        check=True,
        timeout=120,
    )


def write_settings(profile: Path, settings: Mapping[str, object]) -> None:
    machines = {name: value for name, value in settings.items() if name in MACHINE_SETTINGS}
    users = {name: value for name, value in settings.items() if name not in machines}
    for folder, values in (("Machine", machines), ("User", users)):
        (profile / folder).mkdir(parents=True)
        (profile / folder / "settings.json").write_text(json.dumps(values))


@contextmanager
def serve(
    profile: Path,
    extensions: Path,
    env: Mapping[str, str],
    settings: Mapping[str, object],
    trusted: bool,
) -> Iterator[tuple[str, psutil.Process]]:
    """Give code-server's address and process. It ends with everything below it."""
    write_settings(profile, {**SETTINGS, **settings})
    log = profile / "code-server.log"
    with log.open("w") as output:
        process = psutil.Popen(
            [
                *command(profile, extensions),
                *("--bind-addr", "127.0.0.1:0", "--auth", "none"),
                *("--disable-telemetry", "--disable-update-check"),
                *(["--disable-workspace-trust"] if trusted else []),
            ],
            # Without VSCODE_CLI, extensions get a login shell's PATH, which has no stand-ins.
            env={**env, "EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 60
        while not (address := re.search(r"listening on (http://127\S+)\s", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield address[1], process
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


@contextmanager
def browse() -> Iterator[Page]:
    # Playwright holds the thread's event loop, so it must not outlive one test.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=require("chromium"),
            args=[
                "--disable-gpu",
                "--disable-quic",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
        )
        try:
            yield browser.new_page(viewport={"width": 1200, "height": 720})
        finally:
            browser.close()
