"""The git adapter: a user's checkout, which is only read, and object stores of Zelda's own."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zelda.errors import Code, ZeldaError
from zelda.process import Command, Completed, Executor

SYMLINK = "120000"
_BOOKKEEPING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Nobody is there to type a password, and an editor's own prompt would hold up the run.
_NO_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_LONGEST_SECONDS = 1800
_ANONYMOUS = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in [
        ("NAME", "Zelda"),
        ("EMAIL", "zelda@localhost"),
        ("DATE", "@946684800 +0000"),
    ]
}


def without_repository(env: Mapping[str, str]) -> dict[str, str]:
    """Drop what a git hook exports: it would point every git command at the user's repository."""
    return {name: value for name, value in env.items() if name not in _BOOKKEEPING}


@dataclass(frozen=True)
class Entry:
    """A file in a tree."""

    mode: str
    blob: str

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


@dataclass(frozen=True)
class Head:
    commit: str | None
    branch: str | None
    dirty: bool


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str | None
    """The first, of a merge."""
    date: str
    message: str
    files: Mapping[str, Entry | None]
    """What differs from the parent; None for a file that was deleted."""


async def git_version(execute: Executor) -> str:
    command = Command(["git", "--version"])
    return _checked(await execute(command), "--version").decode().split()[2]


@dataclass(frozen=True)
class Checkout:
    """A user's repository, seen with the user's own git configuration."""

    root: Path
    execute: Executor

    @classmethod
    async def around(cls, folder: Path, execute: Executor) -> "Checkout | None":
        """The repository that a folder belongs to. One that ignores the folder doesn't count."""
        here = cls(folder, execute)
        found = await here._try("rev-parse", "--show-toplevel")
        if "not a git repository" in found.stderr:
            return None
        root = Path(os.fsdecode(_checked(found, "rev-parse").removesuffix(b"\n")))
        if root != folder and (await here._try("check-ignore", "-q", ".")).ok:
            return None
        return cls(root, execute)

    async def files(self) -> list[str]:
        """Tracked and untracked paths, less the ignored. A nested repository is one path."""
        return _paths(await self._run("ls-files", "-z", "-c", "-o", "--exclude-standard"))

    async def ignored(self) -> list[str]:
        """Ignored paths; a folder that is ignored as a whole ends in a slash."""
        return _paths(await self._run(*_LIST_IGNORED))

    async def head(self, disregard: Iterable[str] = ()) -> Head:
        excluded = [f":(exclude,literal){path}" for path in disregard]
        status = await self._run("status", "--porcelain=v2", "--branch", "-z", "--", ".", *excluded)
        lines = _paths(status)
        facts = dict(line[2:].split(" ", 1) for line in lines if line.startswith("# branch."))
        commit, branch = facts["branch.oid"], facts["branch.head"]
        return Head(
            None if commit == "(initial)" else commit,
            None if branch == "(detached)" else branch,
            dirty=any(not line.startswith("# ") for line in lines),
        )

    async def uncommitted(self, pathspecs: Sequence[str]) -> list[str]:
        """Those of the paths that differ from HEAD's, new and deleted ones too."""
        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames")
        return [line[3:] for line in _paths(await self._run("status", *options, "--", *pathspecs))]

    async def resolve(self, ref: str) -> str | None:
        found = await self._try(
            "rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}"
        )
        return _line(found.stdout) if found.ok else None

    async def commit(self, id: str) -> Commit:
        (found,) = await self._log("-1", "-m", "--first-parent", id, "--")
        return found

    async def recent_commits(self, folder: str, most: int) -> list[Commit]:
        """Those that touch a folder, newest first, without merges. No file's content is read."""
        within = [f":(literal){folder}"] * bool(folder)
        return await self._log(f"-{most}", "--no-merges", "--full-diff", "HEAD", "--", *within)

    async def changed_lines(self, commit: str) -> dict[str, int]:
        """Added and removed together, for each path. A binary file has none."""
        listing = await self._run("diff-tree", "-r", "-z", "--numstat", f"{commit}^", commit)
        rows = (line.split("\t", 2) for line in _paths(listing))
        return {path: sum(int(n) for n in counts if n != "-") for *counts, path in rows}

    async def _log(self, *selection: str) -> list[Commit]:
        return _commits(await self._run(*_LOG, *selection))

    async def export(self, commit: str, folder: Path, index: Path) -> dict[str, Entry]:
        """Write a commit's files to a folder, leaving the repository and its index as they are."""
        elsewhere = {"GIT_INDEX_FILE": str(index), "GIT_WORK_TREE": str(folder)}
        arguments = (
            "read-tree",
            "--reset",
            "-u",
            "--no-sparse-checkout",
            "--no-recurse-submodules",
        )
        _checked(await self._try(*arguments, commit, env=elsewhere), "read-tree")
        return _entries(await self._run("ls-tree", "-r", "-z", commit))

    async def clone_from(self, source: str) -> None:
        self.root.mkdir(parents=True)
        await self._run("clone", "--quiet", "--no-checkout", "--", source, ".")

    async def switch(self, commit: str) -> None:
        """For a clone of Zelda's own, never for a user's checkout."""
        await self._run("checkout", "--quiet", "--force", "--detach", commit)
        await self._run("submodule", "--quiet", "update", "--init", "--recursive", "--force")

    async def _run(self, *arguments: str) -> bytes:
        return _checked(await self._try(*arguments), arguments[0])

    async def _try(self, *arguments: str, env: Mapping[str, str] | None = None) -> Completed:
        # Without optional locks, `status` leaves the user's index as it is.
        ours = {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **_NO_PROMPT, **(env or {})}
        whole = without_repository(os.environ) | ours
        command = Command(["git", *arguments], cwd=self.root, env=whole, timeout=_LONGEST_SECONDS)
        return await self.execute(command)


# Whatever the user's configuration could change about the output is spelt out.
_LOG = (
    *("log", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-relative", "--no-color"),
    *("--no-show-signature", "--encoding=UTF-8", "--format=%H%x00%P%x00%as%x00%B"),
)
_LIST_IGNORED = ("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")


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
        return _paths(await self._run("ls-files", "-z", "-o", "--exclude-standard"))

    async def ignored(self) -> list[str]:
        return _paths(await self._run(*_LIST_IGNORED))

    async def indexed(self) -> list[str]:
        return _paths(await self._run("ls-files", "-z"))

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
        return _line(await self._run("hash-object", "-w", "--stdin", stdin=content))

    async def write_tree(self) -> str:
        return _line(await self._run("write-tree"))

    async def read_tree(self, tree: str) -> None:
        await self._run("read-tree", tree)

    async def check_out(self, tree: str) -> None:
        await self._run("-c", "checkout.workers=0", "read-tree", "--reset", "-u", tree)

    def keep(self, tree: str) -> None:
        """Give a tree a name, so that a `git gc` by hand spares it."""
        (self.folder / "refs" / f"tree-{tree}").write_text(f"{tree}\n")

    async def entries(self, tree: str) -> dict[str, Entry]:
        return _entries(await self._run("ls-tree", "-r", "-z", tree))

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
        return _line(await self._run("commit-tree", "-m", message, tree))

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
            _checked(await self.execute(command), "pack-objects")

    async def take_in(self) -> None:
        await self._run("index-pack", str(self.inbox))

    async def diff(self, old: str, new: str) -> bytes:
        return await self._run(
            *("-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", "--binary", old, new)
        )

    async def changes(self, old: str, new: str) -> dict[str, tuple[Entry | None, Entry | None]]:
        """Each path that differs, as it is in either tree."""
        fields = _paths(await self._run("diff-tree", "-r", "-z", old, new))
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
        return _checked(done, name)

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


def _checked(done: Completed, name: str) -> bytes:
    if done.ok:
        return done.stdout
    if not done.started and "'git'" in done.stderr:
        raise ZeldaError(
            Code.GIT_NOT_FOUND,
            "git was not found on PATH",
            "Install git (https://git-scm.com/downloads). Zelda takes its snapshots with it, "
            "even of a project that is not a repository.",
        )
    raise ZeldaError(
        Code.GIT_FAILED,
        f"git {name} failed: {done.stderr.strip() or 'it took too long'}",
        "Fix what git reports, check the free disk space, and try again.",
    )


def _paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _entries(listing: bytes) -> dict[str, Entry]:
    found = {}
    for line in _paths(listing):
        facts, path = line.split("\t", 1)
        mode, _, blob = facts.split()
        found[path] = Entry(mode, blob)
    return found


def _commits(log: bytes) -> list[Commit]:
    fields, commits = iter(log.split(b"\0")), []
    files: dict[str, Entry | None] = {}
    for field in filter(None, fields):
        if field.lstrip().startswith(b":"):
            _, mode, _, blob, _ = field.decode().split()
            files[os.fsdecode(next(fields))] = Entry(mode, blob) if int(mode) else None
        else:
            parents, date, message = (next(fields).decode(errors="replace") for _ in range(3))
            files = {}
            commits.append(
                Commit(_line(field), parents.split(" ")[0] or None, date, message, files)
            )
    return commits


def _joined(paths: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))


def _lines(objects: Iterable[str]) -> bytes:
    return "".join(f"{id}\n" for id in objects).encode()


def _line(output: bytes) -> str:
    return output.decode().strip()
