"""`python -m tests.engine.private COMMAND…` runs a command beside a Podman of its own.

The engine has its own storage, and its own mount, process and network namespaces, so it sees
nothing of the machine's engines and everything ends with the command. No registry is needed: the
images are assembled from this machine's busybox, bash and glibc.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

VARIABLE = "ZELDA_TEST_ENGINE"
IMAGE = "localhost/zelda-test:root"
USER_IMAGE = "localhost/zelda-test:user"
NO_GLIBC_IMAGE = "localhost/zelda-test:static"

_CONFIG = """\
[containers]
cgroups = "disabled"
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
runtime = "crun"
tmp_dir = "{0}/tmp"
[network]
network_config_dir = "{0}/networks"
"""
_STORAGE = '[storage]\ndriver = "overlay"\ngraphroot = "{0}/storage"\nrunroot = "{0}/run"\n'
_PODMAN = """\
#!/bin/sh
export CONTAINERS_CONF={0}/containers.conf CONTAINERS_STORAGE_CONF={0}/storage.conf
export CONTAINERS_REGISTRIES_CONF={0}/registries.conf PATH="$PATH:/usr/sbin:/sbin"
exec {1} "$@"
"""
_NEEDED = ("podman", "crun", "catatonit", "busybox", "unshare", "ip")


def main(command):
    if VARIABLE in os.environ:
        _start_engine(Path(os.environ[VARIABLE]))
        return subprocess.call(command)
    missing = [name for name in _NEEDED if not shutil.which(name)]
    if missing or os.geteuid() != 0:
        print(f"Skipped the tests with a real engine, which need root and {', '.join(_NEEDED)}.")
        return 1 if os.environ.get("CI") else 0
    with tempfile.TemporaryDirectory(prefix="engine-") as folder:
        env = os.environ | {VARIABLE: folder}
        namespaces = ["--mount", "--pid", "--net", "--fork", "--mount-proc", "--kill-child"]
        inside = ["catatonit", "--", sys.executable, "-m", __spec__.name, *command]
        return subprocess.call(["unshare", *namespaces, *inside], env=env)


def _start_engine(folder):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    if os.path.ismount("/sys/fs/cgroup/unified"):  # crun refuses a mix of cgroup versions.
        subprocess.run(["umount", "/sys/fs/cgroup/unified"], check=True)
    for shared in map(Path, ("/run", "/var/lib/cni", "/var/lib/containers")):
        shared.mkdir(exist_ok=True)  # Podman writes there whatever its configuration says.
        subprocess.run(["mount", "-t", "tmpfs", "none", shared], check=True)
    (folder / "bin").mkdir()
    for name, text in {
        "containers.conf": _CONFIG.format(folder),
        "storage.conf": _STORAGE.format(folder),
        "registries.conf": "",
        "bin/podman": _PODMAN.format(folder, shutil.which("podman")),
        "bin/docker": "#!/bin/sh\nexit 1\n",
    }.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    os.environ["PATH"] = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"

    root = folder / "image"
    _add_busybox(root)
    _import(root, NO_GLIBC_IMAGE)
    _add_programs(root, "bash", "git")
    _import(root, IMAGE)
    _import(root, USER_IMAGE, "USER dev")


def _add_busybox(root):
    for name in ("bin", "etc", "root", "tmp", "home/dev"):
        (root / name).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    os.chown(root / "home/dev", 1234, 1234)
    users = "root:x:0:0::/root:/bin/bash\ndev:x:1234:1234::/home/dev:/bin/bash\n"
    (root / "etc/passwd").write_text(users)
    (root / "etc/group").write_text("root:x:0:\ndev:x:1234:\n")
    shutil.copy(shutil.which("busybox"), root / "bin")
    for applet in subprocess.check_output(["busybox", "--list"], text=True).split():
        if applet != "busybox":
            (root / "bin" / applet).symlink_to("busybox")


def _add_programs(root, *names):
    programs = [shutil.which(name) for name in names]
    libraries = set(
        re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", *programs], text=True))
    )
    glibc = next(Path(path).parent for path in libraries if "libc.so" in path)
    libraries |= {
        glibc / name for name in ("libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1")
    }
    for library in map(Path, libraries):
        (root / library.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
        shutil.copy(library, root / library.relative_to("/"))
    for program in programs:
        shutil.copy(program, root / "bin")


def _import(root, name, *changes):
    archive = subprocess.check_output(["tar", "-C", root, "-c", "."])
    options = [
        word
        for change in ("ENV PATH=/usr/local/bin:/bin", *changes)
        for word in ("--change", change)
    ]
    subprocess.run(
        ["podman", "import", *options, "-", name], input=archive, check=True, capture_output=True
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
