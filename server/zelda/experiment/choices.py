"""Makes the baseline that has the working tree's set-up, but another model, say."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import ValidationError

from zelda.config.models import Execution
from zelda.config.resolution import OF_ONE_AGENT, ResolvedSuite
from zelda.errors import Code, ZeldaError
from zelda.experiment.sides import Side
from zelda.records.variant import CHOICES, Variant, VariantKind, variant_named


def choice_named(against: str | None) -> Variant | None:
    """Reads `model:NAME` and its like. It gives None for a git ref and for `none`."""
    variant = variant_named(against or "")
    if variant.kind in CHOICES:
        return variant
    # git's own `:/text` and `HEAD@{10:30}` hold a colon too, but not after a plain word.
    kind, colon, _ = (against or "").partition(":")
    if colon and kind.isalpha():
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            f"There is no comparing against '{against}'",
            f"Name a git ref, none, or a value after one of {', '.join(f'{k}:' for k in CHOICES)}",
        )
    return None


def with_choices(suite: ResolvedSuite, chosen: Mapping[VariantKind, str | None]) -> ResolvedSuite:
    """Returns the suite with these values, by their kind, whatever its files say."""
    values: dict[str, str | None] = {
        CHOICES[kind]: _valid(kind, value) for kind, value in chosen.items() if value is not None
    }
    if "agent" in values:
        values = dict.fromkeys(OF_ONE_AGENT) | values
    return suite.model_copy(update={"execution": suite.execution.model_copy(update=values)})


def _valid(kind: VariantKind, value: str) -> str:
    field = Execution.model_fields[CHOICES[kind]]
    assert field.examples
    remedy = f"Name one, such as {field.examples[0]}."
    try:
        Execution.model_validate({field.alias: value})
    except ValidationError as error:
        if allowed := error.errors()[0].get("ctx", {}).get("expected"):
            remedy = f"Use {allowed}."
    else:
        if value.strip():
            return value
    raise ZeldaError(Code.INVALID_ARGUMENT, f"'{value}' is no {kind}", remedy)


def side_with(baseline: Variant, working: Side, suites: Sequence[ResolvedSuite]) -> Side:
    """Gives `suites` the very trees of the working side, so that nothing else can differ."""
    origins = [
        origin.with_suite(suite.as_json())
        for origin, suite in zip(working.origins, suites, strict=True)
    ]
    return replace(working, variant=baseline, origins=origins)


def require_a_difference(baseline: Variant, in_force: Mapping[str, str | None]) -> None:
    """`in_force` holds each suite's own value. A suite with equal sides would hide an effect."""
    same = [name for name, value in in_force.items() if value == baseline.subject]
    what = f"the {baseline.kind} {baseline.subject}"
    if len(same) == len(in_force):
        key = Execution.model_fields[CHOICES[baseline.kind]].alias
        raise ZeldaError(
            Code.SETUPS_IDENTICAL,
            f"Both sides would have {what}, so there is nothing to compare",
            f"Name another, or change execution.{key} for the working tree's side.",
        )
    if same:
        raise ZeldaError(
            Code.NOT_COMPARABLE,
            f"Both sides of {', '.join(same)} would have {what}",
            "Name the other suites only, or give these another value.",
        )
