"""Reads mounts and `runArgs` from their several spellings into one form."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_MOUNT_KEY_ALIASES = {"src": "source", "dst": "target", "destination": "target"}
_FLAG_ALIASES = {"-v": "--volume", "-p": "--publish", "-P": "--publish-all", "--net": "--network"}


@dataclass(frozen=True)
class Mount:
    type: str
    source: str
    target: str
    options: tuple[str, ...] = ()

    @property
    def is_named_volume(self) -> bool:
        return self.type == "volume" and bool(self.source)

    def __str__(self) -> str:
        fields = [f"type={self.type}"]
        if self.source:
            fields.append(f"source={self.source}")
        fields += [f"target={self.target}", *self.options]
        return ",".join(f'"{field}"' if "," in field else field for field in fields)


def read_mount(mount: str | Mapping[str, Any]) -> Mount:
    """Reads a mount from the value of `--mount`, or an object of devcontainer.json or Compose."""
    if not isinstance(mount, str):
        return Mount(mount.get("type", "volume"), mount.get("source", ""), mount.get("target", ""))
    known, options = {"type": "volume", "source": "", "target": ""}, []
    for field in next(csv.reader([mount], skipinitialspace=True), []):
        key, _, value = field.partition("=")
        if (key := _MOUNT_KEY_ALIASES.get(key, key)) in known:
            known[key] = value
        else:
            options.append(field)
    return Mount(known["type"], known["source"], known["target"], tuple(options))


@dataclass(frozen=True)
class RunOption:
    flag: str
    value: str | None = None

    @property
    def mount(self) -> Mount | None:
        if self.flag == "--mount" and self.value:
            return read_mount(self.value)
        if self.flag != "--volume" or not self.value:
            return None
        if not (parts := re.fullmatch(r"(.+?):(/[^:]*)(?::(.*))?", self.value)):
            return Mount("volume", "", self.value)
        named = re.fullmatch(r"\w[\w.-]*", parts[1])
        read_only = ("readonly",) if "ro" in (parts[3] or "").split(",") else ()
        return Mount("volume" if named else "bind", parts[1], parts[2], read_only)

    def words(self) -> list[str]:
        if self.value is None:
            return [self.flag]
        # A switch such as --init=false takes its value in no other way.
        long = self.flag.startswith("--")
        return [f"{self.flag}={self.value}"] if long else [self.flag, self.value]


def read_options(arguments: Sequence[str]) -> Iterator[RunOption]:
    """Reads `runArgs`.

    It holds only options, so a word without a dash is the value of the one before.
    """
    words = list(arguments)
    while words:
        word, value = words.pop(0), None
        if word[:2] in _FLAG_ALIASES and word[2:]:
            word, value = word[:2], word[2:].lstrip("= ")
        elif word.startswith("--") and "=" in word:
            word, value = word.split("=", 1)
        elif words and not words[0].startswith("-"):
            value = words.pop(0)
        yield RunOption(_FLAG_ALIASES.get(word, word), value)
