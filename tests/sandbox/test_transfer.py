import io
import tarfile

import pytest

from tests.machine import write
from zelda.errors import ZeldaError
from zelda.process import Completed
from zelda.sandbox.container.archive import mirror
from zelda.sandbox.container.engine import Engine
from zelda.sandbox.container.network import network_for
from zelda.sandbox.detection import Runtime


def mirrored(folder, members):
    """A text is a link's target."""
    root = write(folder / "work/shop", {"old": "", ".git/HEAD": "ours"})
    with tarfile.open(folder / "in.tar", "w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
            member.size = 0 if isinstance(content, str) else len(content)
            tar.addfile(member, io.BytesIO(content) if member.size else None)
    mirror(folder / "in.tar", root, with_git=False)
    return {
        file.relative_to(root).as_posix(): file.read_text()
        for file in root.rglob("*")
        if file.is_file()
    }


@pytest.mark.parametrize("top", ["shop", "."])
def test_a_containers_git_folder_and_dependencies_stay_in_it(tmp_path, top):
    members = {f"{top}/{name}": b"theirs" for name in ("new", ".git/HEAD", "a/node_modules/x")}
    assert mirrored(tmp_path, members) == {"new": "theirs", ".git/HEAD": "ours"}


@pytest.mark.parametrize(
    "way_out", [{"shop/../../out/x": b"1"}, {"shop/l": "../../out", "shop/l/x": "y"}]
)
def test_nothing_in_an_archive_leads_outside(tmp_path, way_out):
    (tmp_path / "out").mkdir()
    with pytest.raises(ZeldaError, match="leads outside"):
        mirrored(tmp_path, way_out)
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("url", "in_virtual_machine", "in_container", "mode", "seen"),
    [
        ("https://api.example.com", False, False, None, "https://api.example.com"),
        ("http://127.0.0.1:80/v1", False, False, "host", "http://127.0.0.1:80/v1"),
        ("http://[::1]:80/v1", True, False, None, "http://host.docker.internal:80/v1"),
        ("http://localhost", True, True, "container", "http://localhost"),
    ],
)
async def test_an_endpoint_on_loopback_stays_reachable(
    url, in_virtual_machine, in_container, mode, seen
):
    async def running(command):
        return Completed(0, b"true\n")

    runtime = Runtime("docker", in_virtual_machine=in_virtual_machine)
    network = await network_for(
        url, Engine("docker", running, {}), runtime, in_container=in_container
    )
    assert (network.mode and network.mode.split(":")[0], network.rewrite(url)) == (mode, seen)
