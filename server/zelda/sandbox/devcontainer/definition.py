"""Finds a project's devcontainer.json."""

from dataclasses import dataclass
from pathlib import Path

from zelda.config.container_files import devcontainer_candidates
from zelda.errors import Code, ZeldaError


@dataclass(frozen=True)
class DevcontainerFile:
    folder: Path
    """This is the folder that a person opens in the container."""
    file: Path


def find_definition(setting: bool | str, project: Path, repository: Path) -> DevcontainerFile:
    """Finds the file that `setting`, the value of `execution.devcontainer`, refers to.

    The project's folder is searched before the repository's.
    """
    project, repository = project.resolve(), repository.resolve()
    candidates = devcontainer_candidates(setting, project, repository)
    file = next((file.resolve() for file in candidates if file.is_file()), None)
    if file is None:
        place = f"at {setting}" if isinstance(setting, str) else "in the project or its repository"
        raise ZeldaError(
            Code.DEVCONTAINER_NOT_FOUND,
            f"There is no devcontainer.json {place}",
            "Add .devcontainer/devcontainer.json and keep it out of .gitignore, give its path in "
            "execution.devcontainer, or set execution.image instead.",
        )
    if not file.is_relative_to(repository):
        raise ZeldaError(
            Code.DEVCONTAINER_NOT_FOUND,
            f"The devcontainer {file} is not in the copy of the repository that evaluations get",
            "Keep it in the repository, and give its path relative to the project file.",
        )
    if file.name not in ("devcontainer.json", ".devcontainer.json"):
        raise ZeldaError(
            Code.DEVCONTAINER_INVALID,
            f"The devcontainer CLI does not read a file named {file.name}",
            "Name it devcontainer.json, in a folder of its own.",
        )
    if file.name == ".devcontainer.json":
        return DevcontainerFile(file.parent, file)
    owners = (folder.parent for folder in file.parents if folder.name == ".devcontainer")
    owner = next(owners, project)
    return DevcontainerFile(owner if owner.is_relative_to(repository) else project, file)
