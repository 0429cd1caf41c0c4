"""Writes and reads the git object stores that belong to Zelda."""

import contextlib
import os
import tempfile
import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zelda.git.output import (
    DIFF,
    GREP,
    LIST_IGNORED,
    Entry,
    checked,
    matches,
    read_entries,
    read_line,
    read_paths,
)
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
    """Runs git in a git directory of Zelda's, without anyone's configuration, hooks or filters."""

    folder: Path
    execute: Executor
    work_tree: Path | None = None
    index: Path | None = None

    def create(self, *, config: str = "", borrow: Path | None = None) -> None:
        """Creates an empty repository that keeps files byte for byte.

        In one that exists, this restores the settings and leaves the objects alone.
        With `borrow`, it can also read the objects of that other git directory.
        """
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
            with contextlib.suppress(OSError):
                if (self.folder / name).read_bytes() == os.fsencode(text):
                    continue
            # The file is written under another name first, because two runs may create the store
            # at once.
            draft = self.folder / f"tmp-{uuid.uuid4().hex}"
            draft.write_bytes(os.fsencode(text))
            draft.replace(self.folder / name)

    def stop_borrowing(self) -> None:
        (self.folder / "objects/info/alternates").unlink()

    def over(self, work_tree: Path, index: Path | None = None) -> "Store":
        """Returns the same store with another working tree and, if one is given, another index."""
        return replace(self, work_tree=work_tree, index=index or self.index)

    async def untracked(self) -> list[str]:
        """Lists the paths that are neither indexed nor ignored.

        A nested repository ends in a slash.
        """
        return read_paths(await self._run("ls-files", "-z", "-o", "--exclude-standard"))

    async def ignored(self) -> list[str]:
        return read_paths(await self._run(*LIST_IGNORED))

    async def indexed(self) -> list[str]:
        return read_paths(await self._run("ls-files", "-z"))

    async def add(self, paths: Iterable[str]) -> None:
        """Puts files of the working tree in the index. Unchanged ones are not read again."""
        # A threshold of 0 streams new files into one pack, instead of a loose object each.
        await self._run(
            *("-c", "core.bigFileThreshold=0", "-c", "pack.compression=1"),
            *("update-index", "--add", "--remove", "--replace", "-z", "--stdin"),
            stdin=_joined(paths),
        )

    async def add_changes(self) -> None:
        """Brings the files that are in the index up to date, deletions included."""
        await self._run("add", "--update")

    async def put(self, entries: Mapping[str, Entry | None]) -> None:
        """Sets entries of the index directly. None removes an entry."""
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
        """Gives a tree a name, so that it survives if someone runs `git gc`."""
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

    async def files_with(self, tree: str, word: str) -> list[str]:
        """Lists the text files of a tree, other than Markdown, in which a word occurs."""
        search = ("grep", "-l", "-z", "-I", "-F", "-w", "-e", word, tree)
        done = await self.execute(self._command(*search, "--", ":!*.md", ":!*.mdx"))
        return [path.removeprefix(f"{tree}:") for path in read_paths(matches(done))]

    async def lines_with(self, tree: str, texts: Collection[str]) -> str:
        """Returns the lines of a tree's text files that have any of the texts, in any case."""
        if not texts:
            return ""
        command = replace(self._command(*GREP, tree), stdin=_lines(texts))
        return matches(await self.execute(command)).decode(errors="replace")

    async def commit(self, tree: str, message: str) -> str:
        return read_line(await self._run("commit-tree", "-m", message, tree))

    @property
    def incoming_pack(self) -> Path:
        """Returns the file to which a pack must be written for `index_incoming_pack`."""
        return self.folder / "objects/pack/pack-seed.pack"

    async def pack(self, objects: Iterable[str], file: Path) -> None:
        """Writes commits, trees or blobs to a pack file, with only the objects that they need."""
        # If git wrote the file itself it would rename it, which fails across file systems.
        with file.open("wb") as pack:
            command = self._command("pack-objects", "-q", "--revs", "--window=0", "--stdout")
            command = replace(command, stdin=_lines(objects), on_output=pack.write)
            checked(await self.execute(command), "pack-objects")

    async def index_incoming_pack(self) -> None:
        await self.index_pack(self.incoming_pack)

    async def index_pack(self, pack: Path) -> None:
        await self._run("index-pack", str(pack))

    async def add_pack(self, objects: Iterable[str]) -> None:
        """Copies exactly these objects into a new pack of this store."""
        prefix = str(self.folder / "objects/pack/pack")
        await self._run("pack-objects", "-q", "--window=0", prefix, stdin=_lines(objects))

    async def objects_in(self, pack: Path) -> set[str]:
        listing = await self._run("show-index", stdin=pack.with_suffix(".idx").read_bytes())
        return {line.split()[1] for line in listing.decode().splitlines()}

    async def kinds(self, objects: Iterable[str]) -> dict[str, str]:
        """Maps those of the objects that the store has to "commit", "tree" or "blob"."""
        listing = await self._run("cat-file", "--batch-check", "--buffer", stdin=_lines(objects))
        lines = (line.split() for line in listing.decode().splitlines())
        return {words[0]: words[1] for words in lines if words[1] != "missing"}

    async def reachable(self, objects: Iterable[str]) -> set[str]:
        """Returns the objects with all that they contain, as far as the store has it."""
        listing = await self._run(
            *("rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin"),
            stdin=_lines(objects),
        )
        return set(listing.decode().split())

    async def require_whole(self, tree: str) -> None:
        """Raises if the store lacks any of a tree's content."""
        await self._run("rev-list", "--objects", "--quiet", "--stdin", stdin=_lines([tree]))

    async def diff(self, old: str, new: str, context: int = 3) -> bytes:
        return await self._run(*DIFF, "--binary", f"-U{context}", old, new)

    async def changes(self, old: str, new: str) -> dict[str, tuple[Entry | None, Entry | None]]:
        """Maps each path that differs to its entries in the old and the new tree."""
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
        """Applies a patch to the working tree, either whole or not at all.

        It never writes outside the tree or through a link.
        """
        await self._run("apply", "--whitespace=nowarn", *options, stdin=patch)

    async def merge(self, yours: bytes, base: bytes, agents: bytes) -> tuple[bytes, bool]:
        """Merges two edits of a text, and tells whether that needed no conflict markers."""
        sides = {"your edit": yours, "before": base, "the agent": agents}
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            for name, content in sides.items():
                Path(scratch, name).write_bytes(content)
            done = await self.execute(self.over(Path(scratch))._command("merge-file", "-p", *sides))
        if done.exit_code in range(1, 128):  # That is the number of conflicts.
            return done.stdout, False
        return checked(done, "merge-file"), True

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
            "GIT_NO_REPLACE_OBJECTS": "1",
            "LC_ALL": "C",
        }
        # Without replacements and this warning git reads no refs, so damaged ones do no harm.
        settings = ["-c", f"core.excludesFile={os.devnull}", "-c", "core.warnAmbiguousRefs=false"]
        argv = ["git", *settings, *arguments]
        return Command(argv, cwd=self.work_tree or self.folder, env=env)


def _joined(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _lines(objects: Iterable[str]) -> bytes:
    return "".join(f"{id}\n" for id in objects).encode()
