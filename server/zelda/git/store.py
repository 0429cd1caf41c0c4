"""Object stores of Zelda's own."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zelda.git.output import LIST_IGNORED, Entry, checked, read_entries, read_line, read_paths
from zelda.process import Command, Executor

_ANONYMOUS = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in [
        ("NAME", "Zelda"),
        ("EMAIL", "zelda@localhost"),
        ("DATE", "@946684800 +0000"),
    ]
}


@dataclass(frozen=True)
class Store:
    """A git directory of Zelda's. No configuration, hook or filter of anyone else's applies."""

    folder: Path
    execute: Executor
    work_tree: Path | None = None
    index: Path | None = None

    def create(self, *, config: str = "", borrow: Path | None = None) -> None:
        """Lay out an empty repository that keeps files byte for byte, or leave one as it is."""
        for part in ("objects/info", "objects/pack", "refs/heads", "info"):
            (self.folder / part).mkdir(parents=True, exist_ok=True)
        files = {
            "info/attributes": "* -text -filter -ident -working-tree-encoding !diff\n",
            "config": "[core]\nrepositoryformatversion = 0\nlongpaths = true\n"
            f"filemode = {os.name != 'nt'}\n{config}",
            "HEAD": "ref: refs/heads/main\n",
        }
        if borrow:
            files["objects/info/alternates"] = f"{(borrow / 'objects').as_posix()}\n"
        for name, text in files.items():
            if not (self.folder / name).exists():
                # Written aside first, because two runs may create the store at once.
                draft = self.folder / f"{name}.{os.getpid()}"
                draft.write_bytes(os.fsencode(text))
                draft.replace(self.folder / name)

    def over(self, work_tree: Path, index: Path | None = None) -> "Store":
        return replace(self, work_tree=work_tree, index=index or self.index)

    async def untracked(self) -> list[str]:
        """Paths that are neither in the index nor ignored. A nested repository ends in a slash."""
        return read_paths(await self._run("ls-files", "-z", "-o", "--exclude-standard"))

    async def ignored(self) -> list[str]:
        return read_paths(await self._run(*LIST_IGNORED))

    async def indexed(self) -> list[str]:
        return read_paths(await self._run("ls-files", "-z"))

    async def add(self, paths: Iterable[str]) -> None:
        """Put the working tree's files in the index. Unchanged ones are not read again."""
        # A threshold of nothing streams new files into one pack, not a loose object each.
        await self._run(
            *("-c", "core.bigFileThreshold=0", "-c", "pack.compression=1"),
            *("update-index", "--add", "--remove", "--replace", "-z", "--stdin"),
            stdin=_joined(paths),
        )

    async def add_changes(self) -> None:
        """Bring the files that are in the index up to date, deletions included."""
        await self._run("add", "--update")

    async def put(self, entries: Mapping[str, Entry | None]) -> None:
        """Set entries of the index directly; None removes one."""
        gone = Entry("0", "0" * 40)
        lines = (
            f"{(entry or gone).mode} {(entry or gone).blob}\t{path}"
            for path, entry in entries.items()
        )
        await self._run("update-index", "--replace", "-z", "--index-info", stdin=_joined(lines))

    async def write_blob(self, content: bytes) -> str:
        return read_line(await self._run("hash-object", "-w", "--stdin", stdin=content))

    async def write_tree(self) -> str:
        return read_line(await self._run("write-tree"))

    async def read_tree(self, tree: str) -> None:
        await self._run("read-tree", tree)

    async def check_out(self, tree: str) -> None:
        await self._run("-c", "checkout.workers=0", "read-tree", "--reset", "-u", tree)

    def keep(self, tree: str) -> None:
        """Give a tree a name, so that a `git gc` by hand spares it."""
        (self.folder / "refs" / f"tree-{tree}").write_text(f"{tree}\n")

    async def entries(self, tree: str) -> dict[str, Entry]:
        return read_entries(await self._run("ls-tree", "-r", "-z", tree))

    async def read_blobs(self, blobs: Sequence[str]) -> list[bytes]:
        stream = await self._run("cat-file", "--batch", stdin=_lines(blobs))
        contents, position = [], 0
        for _ in blobs:
            start = stream.index(b"\n", position) + 1
            end = start + int(stream[position:start].split()[2])
            contents.append(stream[start:end])
            position = end + 1
        return contents

    async def commit(self, tree: str, message: str) -> str:
        return read_line(await self._run("commit-tree", "-m", message, tree))

    @property
    def inbox(self) -> Path:
        """Where to put a pack for `take_in`."""
        return self.folder / "objects/pack/pack-seed.pack"

    async def pack(self, objects: Iterable[str], file: Path) -> None:
        """Write commits, trees or blobs to a file, with only the objects that they need."""
        # Straight to its place git would rename the pack, which fails across file systems.
        with file.open("wb") as pack:
            command = self._command("pack-objects", "-q", "--revs", "--window=0", "--stdout")
            command = replace(command, stdin=_lines(objects), on_output=pack.write)
            checked(await self.execute(command), "pack-objects")

    async def take_in(self) -> None:
        await self._run("index-pack", str(self.inbox))

    async def diff(self, old: str, new: str) -> bytes:
        return await self._run(
            *("-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", "--binary", old, new)
        )

    async def changes(self, old: str, new: str) -> dict[str, tuple[Entry | None, Entry | None]]:
        """Each path that differs, as it is in either tree."""
        fields = read_paths(await self._run("diff-tree", "-r", "-z", old, new))
        found = {}
        for facts, path in zip(fields[::2], fields[1::2], strict=True):
            words = facts.removeprefix(":").split()
            before, after = (
                Entry(words[n], words[n + 2]) if int(words[n]) else None for n in (0, 1)
            )
            found[path] = before, after
        return found

    async def apply(self, patch: bytes, *options: str) -> None:
        """To the working tree: all of it or nothing, and never outside it or through a link."""
        await self._run("apply", "--whitespace=nowarn", *options, stdin=patch)

    async def _run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = await self.execute(replace(self._command(*arguments), stdin=stdin))
        name = next(word for word in arguments if word != "-c" and "=" not in word)
        return checked(done, name)

    def _command(self, *arguments: str) -> Command:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= _ANONYMOUS | {
            "GIT_DIR": str(self.folder),
            "GIT_WORK_TREE": str(self.work_tree or self.folder),
            "GIT_INDEX_FILE": str(self.index or self.folder / "index"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "LC_ALL": "C",
        }
        argv = ["git", "-c", f"core.excludesFile={os.devnull}", *arguments]
        return Command(argv, cwd=self.work_tree or self.folder, env=env)


def _joined(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _lines(objects: Iterable[str]) -> bytes:
    return "".join(f"{id}\n" for id in objects).encode()
