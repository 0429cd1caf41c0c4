"""Names the two sides of a comparison in a user's words."""

from dataclasses import dataclass

from zelda.experiment.trim.conclusion import TRIMMED
from zelda.records.variant import Variant


@dataclass(frozen=True)
class SideNames:
    before: str
    after: str
    """This is the side that the advice is about."""
    subject: str
    """This is what the advice is about, such as "this edit"."""
    keep: str
    drop: str
    """This is the advice when the side `before` wins."""
    in_setup: bool = True
    """The sides differ in their set-ups, as opposed to the model or the agent."""


def name_sides(variant: Variant, baseline: Variant) -> SideNames:
    if piece := variant.left_out_piece:
        return SideNames("without it", "with it", piece, f"Keep {piece}", f"Remove {piece}")
    if variant == TRIMMED:
        return SideNames("whole", "trimmed", "the trim", "Apply the trim", "Drop the trim")
    kind, _, name = baseline.name.partition(":")
    if kind == "ref":
        edit = "this edit"
        return SideNames("before", "with your edit", edit, f"Keep {edit}", f"Revert {edit}")
    if kind == "none":
        return SideNames(
            "with no set-up", "with yours", "your set-up", "Keep your set-up", "Rework your set-up"
        )
    others = {
        "model": name,
        "agent": name,
        "effort": f"{name} effort",
        "version": f"version {name}",
    }
    if name and (other := others.get(kind)):
        yours = f"your {kind}"
        keep, drop = f"Stay with {yours}", f"Switch to {other}"
        return SideNames(f"with {other}", f"with {yours}", yours, keep, drop, in_setup=False)
    own = "the working tree" if variant.is_working_tree else variant.name
    return SideNames(f"with {baseline}", f"with {own}", own, f"Prefer {own}", f"Prefer {baseline}")


def in_words(variant: Variant) -> str:
    """Names one variant by itself, as in "the set-up at HEAD" or "the model haiku"."""
    kind, _, name = variant.name.partition(":")
    if variant.is_working_tree:
        return "what you have now"
    if kind == "none":
        return "no set-up"
    if kind == "ref":
        return f"the set-up at {name}"
    return f"the {kind} {name}" if name else variant.name
