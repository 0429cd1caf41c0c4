import asyncio
import sys

import psutil

from tests.machine import eventually
from zelda.process import Command, execute


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_both_outputs_and_the_exit_code_come_back():
    done = await execute(
        Command(["sh", "-c", "cat; echo bad >&2; exit 3"], stdin=b"\xff" * 300_000)
    )
    assert (done.exit_code, done.stdout, done.stderr) == (3, b"\xff" * 300_000, "bad\n")


async def test_a_program_that_is_missing_is_a_result():
    done = await execute(Command(["no-such-program"]))
    assert not done.started and "no-such-program" in done.stderr


async def test_a_time_out_ends_the_whole_tree():
    # On a busy machine, a short limit can pass before the shell has started its child.
    for seconds in (0.2, 2, 20):
        done = await execute(
            Command(["sh", "-c", "(sleep 500 & echo $!); sleep 500"], timeout=seconds)
        )
        if done.text:
            break
    assert done.timed_out and not done.ok
    eventually(lambda: gone(int(done.text)))


async def test_a_cancel_ends_the_program():
    said = asyncio.Queue()
    command = Command(["sh", "-c", "echo $$; sleep 500"], on_output=said.put_nowait)
    task = asyncio.create_task(execute(command))
    pid = int(await said.get())
    task.cancel()
    await asyncio.wait([task])
    assert gone(pid)


async def test_a_background_child_that_holds_the_pipe_does_not_hold_us():
    done = await execute(Command(["sh", "-c", "sleep 500 & echo $!"], timeout=30))
    assert done.ok and not gone(int(done.text))
    psutil.Process(int(done.text)).kill()


async def test_output_that_cannot_be_stored_is_a_failure():
    def full(_):
        raise OSError(28, "No space left on device")

    done = await execute(Command([sys.executable, "-c", "print(1)"], on_output=full))
    assert not done.ok and "No space" in done.stderr
