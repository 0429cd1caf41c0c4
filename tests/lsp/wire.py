"""A small LSP client that adds almost nothing to a server's timings, and shows every message."""

import contextlib
import json
import queue
import subprocess
import threading
import time


class Wire:
    def __init__(
        self, command, folders, *, env=None, settings=None, encoding="utf-16", options=None
    ):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, env=env, **pipes)
        self.diagnostics = {}
        self.published = []
        self.handlers = {}
        self._settings = settings or {}
        self._inbox = queue.SimpleQueue()
        self._answers = {}
        self._last_id = 0
        threading.Thread(target=self._read, daemon=True).start()
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "workspace": {"configuration": True, "workspaceFolders": True},
        }
        listed = [{"uri": folder.as_uri(), "name": folder.name} for folder in folders]
        self.request(
            "initialize",
            processId=None,
            rootUri=None,
            workspaceFolders=listed,
            capabilities=capabilities,
            initializationOptions=options,
        )
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def notify(self, method, **params):
        self._send({"method": method, "params": params})

    def request(self, method, **params):
        id = self.ask(method, **params)
        self.until(lambda: id in self._answers)
        return self._answers.pop(id)["result"]

    def ask(self, method, **params):
        """Without waiting for the answer."""
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        return self._last_id

    def idle(self, seconds):
        deadline = time.monotonic() + seconds
        with contextlib.suppress(queue.Empty):
            while (left := deadline - time.monotonic()) > 0:
                self._handle(self._inbox.get(timeout=left))

    def open(self, uri, text):
        document = {"uri": uri, "languageId": "yaml", "version": 0, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)

    def change(self, uri, version, change):
        document = {"uri": uri, "version": version}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[change])

    def complete(self, uri, line, character):
        position = {"line": line, "character": character}
        found = self.request(
            "textDocument/completion", textDocument={"uri": uri}, position=position
        )
        return [item["label"] for item in (found["items"] if isinstance(found, dict) else found)]

    def showing(self):
        """The codes for each file that has any."""
        return {
            uri: [d.get("code") for d in found] for uri, found in self.diagnostics.items() if found
        }

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            try:
                self._handle(self._inbox.get(timeout=max(deadline - time.monotonic(), 0)))
            except queue.Empty:
                raise AssertionError(f"Gave up waiting. Showing: {self.showing()}") from None

    def _handle(self, message):
        method, params = message.get("method"), message.get("params")
        if method is None:
            self._answers[message["id"]] = message
        elif method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params["diagnostics"]
            self.published.append(params)
        elif method == "workspace/configuration":
            result = [self._settings.get(item["section"], {}) for item in params["items"]]
            self._send({"id": message["id"], "result": result})
        elif method in self.handlers:
            self.handlers[method](params)
        elif "id" in message:
            self._send({"id": message["id"], "result": None})

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _read(self):
        length = 0
        for line in self.process.stdout:
            if line.lower().startswith(b"content-length"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                body = self.process.stdout.read(length)
                if len(body) == length:  # The server may be killed in the middle of a message.
                    self._inbox.put(json.loads(body))
