"""Lists a folder's files as git would, but with the content of nested repositories."""

import os
from pathlib import Path

from zelda.git import Checkout, Store

# Tools make these, so they are nobody's work, whether or not a .gitignore says so.
BY_PRODUCTS = (
    "__pycache__/",
    ".mypy_cache/",
    ".pytest_cache/",
    ".ruff_cache/",
    ".venv/",
    "node_modules/",
    ".DS_Store",
)


async def checkout_files(checkout: Checkout) -> list[str]:
    """Lists a checkout's files and those of its submodules, each under its own ignore rules."""
    files = []
    for path in dict.fromkeys(await checkout.files()):
        folder = f"{checkout.root}/{path}"
        if _is_repository(folder):
            nested = await checkout_files(Checkout(Path(folder), checkout.execute))
            files += [f"{path.rstrip('/')}/{inner}" for inner in nested]
        else:
            files.append(path)
    return files


def _is_repository(folder: str) -> bool:
    # os.path is several times quicker than pathlib, and this runs for every file.

    return os.path.lexists(f"{folder}/.git") and not os.path.islink(folder)  # noqa: PTH114


async def new_files(store: Store, root: Path) -> list[str]:
    """Lists the files that the index lacks.

    A nested `.git` is never consulted, because an agent may have written it.
    """
    files = []
    for path in await store.over(root).untracked():
        if path.endswith("/"):
            nested = store.over(root / path, index=store.folder / "no-index")
            files += [path + inner for inner in await new_files(nested, root / path)]
        else:
            files.append(path)
    return files


def ignore(store: Store, patterns: list[str]) -> None:
    lines = "".join(f"{pattern}\n" for pattern in patterns)
    (store.folder / "info/exclude").write_text(lines, "utf-8", errors="surrogateescape")


def is_by_product(name: str) -> bool:
    return f"{name}/" in BY_PRODUCTS or name in BY_PRODUCTS


async def record_tree(store: Store, root: Path) -> str:
    """Stores the files below `root` as they are now, except ignored ones, and returns the tree."""
    root.mkdir(parents=True, exist_ok=True)  # Whoever worked there may have removed even this.
    await store.add_changes()
    if added := await new_files(store, root):
        await store.add(added)
    return await store.write_tree()
