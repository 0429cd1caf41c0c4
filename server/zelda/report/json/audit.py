"""The JSON of `zelda audit`."""

from typing import TYPE_CHECKING, Self

from pydantic import Field

from zelda.report.json.base import PublicJson

if TYPE_CHECKING:
    from zelda.audit.tally import Adherence, Audit, Example


class AuditExampleJson(PublicJson):
    """An example is one place in a past session."""

    session: str = Field(description="The session's id.")
    timestamp: str = Field(description="When it happened.")
    evidence: str = Field(description="What happened, with secrets blanked.")
    file: str = Field(description="The session's log.")


class AuditRateJson(PublicJson):
    """These are counts of sessions."""

    applied: int = Field(description="Those that followed it or broke it.")
    broken: int = Field(description="Those that broke it.")
    unknown: int = Field(description="Those of which Zelda cannot tell. They are not in `applied`.")


class AuditAdditionJson(PublicJson):
    """This is an observation around the commit that added a line. It shows no cause."""

    commit: str = Field(description="The commit.")
    timestamp: str = Field(description="When it was committed.")
    before: AuditRateJson = Field(description="The sessions that began before then.")
    after: AuditRateJson = Field(description="The sessions that began since.")


class AuditExpectationJson(AuditRateJson):
    """This says how past sessions fared with one expectation."""

    name: str = Field(description="The expectation's name.")
    examples: list[AuditExampleJson] = Field(description="The newest sessions that broke it.")
    instruction: str | None = Field(description="Words from the line that asks for it.")
    file: str | None = Field(description="That line's file, from the repository's root.")
    line: int | None = Field(description="That line, from 1.")
    added: AuditAdditionJson | None = Field(description="Null if no commit has added the line.")

    @classmethod
    def of(cls, found: "Adherence") -> Self:
        instruction, added = found.instruction, None
        if instruction.added and found.before and found.after:
            added = AuditAdditionJson(
                **vars(instruction.added),
                before=AuditRateJson(**vars(found.before)),
                after=AuditRateJson(**vars(found.after)),
            )
        return cls(
            **vars(found.rate),
            name=instruction.expectation.name,
            examples=_examples(found.examples),
            instruction=instruction.expectation.instruction,
            file=instruction.file,
            line=None if instruction.line is None else instruction.line + 1,
            added=added,
        )


class AuditPieceJson(PublicJson):
    """This is a skill, a sub-agent, a command or an MCP server."""

    piece: str = Field(description="The piece's id.")
    tokens: int = Field(description="What it adds to a session. A server's tools are not counted.")
    used: int = Field(description="How many sessions called it.")


class AuditCommandJson(PublicJson):
    """This command often fails the first time that a session tries it."""

    command: str = Field(description="Its first words.")
    tried: int = Field(description="How many sessions tried it.")
    failed: int = Field(description="In how many the first try failed.")
    examples: list[AuditExampleJson] = Field(description="The newest of those tries.")


class AuditJson(PublicJson):
    """`zelda audit` prints what the past sessions show."""

    sessions: int = Field(description="How many sessions were read.")
    unreadable: int = Field(description="How many damaged or unknown lines were skipped.")
    first: str | None = Field(description="When the oldest session began.")
    last: str | None = Field(description="When the newest session ended.")
    drafted: bool = Field(description="Whether the expectations were drafted by rule.")
    expectations: list[AuditExpectationJson] = Field(description="Those that need no judge.")
    for_the_judge: list[str] = Field(description="The names of those that were left out.")
    pieces: list[AuditPieceJson] = Field(description="What the agent can choose to call.")
    commands: list[AuditCommandJson] = Field(description="What often fails at the first try.")

    @classmethod
    def of(cls, audit: "Audit") -> Self:
        return cls(
            sessions=audit.sessions,
            unreadable=audit.unreadable,
            first=audit.first,
            last=audit.last,
            drafted=audit.drafted,
            expectations=[AuditExpectationJson.of(one) for one in audit.expectations],
            for_the_judge=audit.for_the_judge,
            pieces=[
                AuditPieceJson(piece=one.piece.id, tokens=one.piece.tokens, used=one.used)
                for one in audit.pieces
            ],
            commands=[
                AuditCommandJson(**vars(one) | {"examples": _examples(one.examples)})
                for one in audit.commands
            ],
        )


def _examples(examples: "list[Example]") -> list[AuditExampleJson]:
    return [
        AuditExampleJson(
            session=one.session, timestamp=one.timestamp, evidence=one.evidence, file=one.file
        )
        for one in examples
    ]
