"""A variant is one thing under test. Files and JSON hold it as its name."""

import functools
from dataclasses import dataclass
from typing import Any, Literal

from pydantic_core import CoreSchema, core_schema

VariantKind = Literal[
    "working-tree", "none", "ref", "without", "model", "effort", "version", "agent", "named"
]
# A variant of one of these kinds changes nothing but this field of `Execution`.
CHOICES: dict[VariantKind, str] = {
    "model": "model",
    "effort": "effort",
    "version": "agent_version",
    "agent": "agent",
}


@dataclass(frozen=True)
class Variant:
    """Describes what is under test, which is one of these, by `kind`:

    - `working-tree`: the set-up as it lies on disk.
    - `none`: no set-up at all.
    - `ref`: the set-up at the git ref in `subject`.
    - `without`: the working tree's set-up, less the piece whose id is in `subject`.
    - `model`, `effort`, `version`, `agent`: the working tree's set-up, with the value in `subject`.
    - `named`: anything else, such as a whole run that is compared with another.
    """

    kind: VariantKind
    subject: str = ""

    @property
    def name(self) -> str:
        if self.kind in ("working-tree", "none"):
            return self.kind
        if self.kind == "named":
            return self.subject
        return f"{self.kind}:{self.subject}"

    @property
    def is_working_tree(self) -> bool:
        return self.kind == "working-tree"

    @property
    def left_out_piece(self) -> str | None:
        """In an ablation, this is the id of the piece that the variant lacks."""
        return self.subject if self.kind == "without" else None

    def __str__(self) -> str:
        return self.name

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
        from_name = core_schema.no_info_after_validator_function(
            variant_named, core_schema.str_schema()
        )
        return core_schema.json_or_python_schema(
            from_name,
            core_schema.union_schema([core_schema.is_instance_schema(cls), from_name]),
            serialization=core_schema.to_string_ser_schema(when_used="always"),
        )


WORKING_TREE = Variant("working-tree")
NO_SETUP = Variant("none")
_WITH_A_SUBJECT: tuple[VariantKind, ...] = ("ref", "without", *CHOICES)


@functools.lru_cache(maxsize=4096)
def variant_named(name: str) -> Variant:
    for plain in (WORKING_TREE, NO_SETUP):
        if name == plain.name:
            return plain
    for kind in _WITH_A_SUBJECT:
        if name.startswith(f"{kind}:"):
            return Variant(kind, name.removeprefix(f"{kind}:"))
    return Variant("named", name)
