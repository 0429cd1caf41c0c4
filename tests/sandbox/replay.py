"""An executor that gives a real program's stored answers, in order."""

import json
from pathlib import Path

from zelda.process import Completed

CAPTURES = Path(__file__).parent / "captures"
MISSING = Completed(None, stderr="No such file or directory")
TIMED_OUT = Completed(None, timed_out=True)


def stored(program, key):
    return json.loads((CAPTURES / f"{program}.json").read_bytes())["answers"][key]


def answer(program, key):
    found = stored(program, key)
    return Completed(found["exit"], found["out"].encode(), found["err"])


class Replay:
    def __init__(self, *answers):
        self.answers = list(answers)
        self.commands = []

    async def __call__(self, command):
        self.commands.append(command)
        done = self.answers.pop(0)
        if command.on_output:
            command.on_output(done.stdout)
            return Completed(done.exit_code, b"", done.stderr, done.timed_out)
        return done

    @property
    def lines(self):
        return [" ".join(command.argv) for command in self.commands]
