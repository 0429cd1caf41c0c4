from dataclasses import replace

import pytest

from tests.sandbox.replay import CAPTURES, TIMED_OUT, Replay, answer
from zelda.errors import ZeldaError
from zelda.sandbox.container.engine import Engine, LabelledResource

KINDS = ("container", "volume", "network")


@pytest.fixture(params=["docker", "podman"])
def name(request):
    return request.param


@pytest.fixture
def engine(name):
    def answering(*keys):
        answers = [answer(name, key) if isinstance(key, str) else key for key in keys]
        return Engine(name, Replay(*answers), {})

    return answering


async def test_an_image_is_there_or_not(engine):
    found = await engine("image inspect").image_id("a")
    assert len(found.removeprefix("sha256:")) == 64
    assert await engine("image").image_of("c") == found
    assert await engine("image inspect fails").image_id("a") is None
    assert await engine("image fails").image_of("c") is None


async def test_a_pull_streams_what_it_says(engine):
    said = []
    assert not await engine("pull fails").pull("a", said.append)
    assert b"connection refused" in said[0]
    # No registry was in reach, and only Podman pulls from a file.
    assert await engine(answer("podman", "pull")).pull("a", said.append)


async def test_run_gives_the_id_or_the_cause(engine, name):
    assert len(await engine("run").run(["--init"], "a", [])) == 64
    for failure, cause in (("run fails", "connection refused"), (TIMED_OUT, "no answer")):
        with pytest.raises(ZeldaError, match=rf"(?s){name} could not start.*{cause}") as raised:
            await engine(failure).run([], "a", [])
        assert raised.value.code == "CONTAINER_START_FAILED"


@pytest.mark.parametrize("key", ["volume create", "volume create fails"])
async def test_a_volume_that_cannot_be_made_is_left_to_run_to_report(engine, name, key):
    await (used := engine(key)).ensure_volume("data")
    assert used.execute.lines == [f"{name} volume create data"]


async def test_a_missing_container_is_not_running(engine):
    assert await engine("running").is_running("c")
    assert not await engine("running fails").is_running("c")


async def test_exec_passes_variables_by_name(engine, name):
    assert (await engine("exec").exec("c", ["echo", "inside"])).text == "inside\n"
    assert not (await engine("exec fails").exec("c", ["true"])).ok
    argv = engine().exec_argv("c", ["sh"], user="u", cwd="/w", names=["KEY"], terminal=True)
    assert " ".join(argv) == f"{name} exec --interactive --tty --user u --workdir /w --env KEY c sh"


async def test_files_go_out_and_in_as_archives(engine, tmp_path):
    await engine("cp out").copy_out("c", "/root", archive := tmp_path / "a.tar")
    assert archive.read_bytes().startswith(b"root")
    await (used := engine("cp")).copy_in("c", archive)
    assert used.execute.commands[0].stdin == archive
    with pytest.raises(ZeldaError, match="copy files in"):
        await engine("cp fails").copy_in("c", archive)
    with pytest.raises(ZeldaError, match="copy the workspace out"):
        await engine("cp out fails").copy_out("c", "/root", archive)


async def test_an_empty_archive_is_not_sent(engine, tmp_path):
    (tmp_path / "a.tar").write_bytes(bytes(10240))
    await (used := engine()).copy_in("c", tmp_path / "a.tar")
    assert used.execute.commands == []


@pytest.mark.parametrize(
    ("keys", "waits", "gone"),
    [
        (["stop", "rm"], ["30"], True),
        ([TIMED_OUT, "stop", "rm"], ["30", "0"], True),
        (["stop fails", "stop fails", "rm fails"], ["30", "0"], True),
        (["stop fails", "stop fails", "rm refused"], ["30", "0"], False),
    ],
)
async def test_a_container_is_stopped_then_forced_then_removed(engine, keys, waits, gone):
    used = engine(*keys)
    assert await used.remove(LabelledResource("container", "c", {})) is gone
    assert [command.argv[3] for command in used.execute.commands[:-1]] == waits


@pytest.mark.parametrize("kind", KINDS[1:])
async def test_volumes_and_networks_are_removed(engine, kind):
    assert await engine(f"{kind} rm").remove(LabelledResource(kind, "a", {}))
    assert not await engine(f"{kind} rm fails").remove(LabelledResource(kind, "a", {}))


async def test_all_that_carries_a_label(engine):
    keys = [f"{kind} {verb}" for kind in KINDS for verb in ("ls", "inspect")]
    found = await engine(*keys).labelled("zelda.project", "p")
    assert [(one.kind, one.labels["zelda.project"]) for one in found] == [(k, "p") for k in KINDS]
    assert [one.id for one in found[1:]] == ["data", "net"]


@pytest.mark.parametrize("kind", KINDS)
async def test_listing_survives_what_vanishes_but_not_a_dead_engine(engine, name, kind):
    before = [f"{other} ls empty" for other in KINDS[: KINDS.index(kind)]]
    after = [f"{other} ls empty" for other in KINDS[KINDS.index(kind) + 1 :]]
    vanished = answer(name, f"{kind} inspect fails")
    for described in (vanished, replace(vanished, stdout=b"")):
        assert await engine(*before, f"{kind} ls", described, *after).labelled("a", "b") == []
    with pytest.raises(ZeldaError, match=f"list its {kind}s: Cannot connect"):
        await engine(*before, f"{kind} ls fails").labelled("a", "b")


def test_the_captures_name_no_folder_of_the_machine_that_made_them(name):
    text = (CAPTURES / f"{name}.json").read_text()
    assert "/tmp/engine-" not in text and "/tmp/tmp" not in text
