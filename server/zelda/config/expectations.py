"""Defines the format of `expect`. The rules between keys are in validation/expectations.py."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from zelda.config.section import Section

Verb = Literal["run", "change", "read", "add", "use", "say"]
VERBS: tuple[Verb, ...] = get_args(Verb)

_Text = Annotated[str, Field(min_length=1)]
_OneOrMore = _Text | Annotated[list[_Text], Field(min_length=1)]


def listed(value: str | list[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []


class ActionPattern(Section):
    """Something that the agent may do. With several values, any one of them counts."""

    run: _OneOrMore | None = Field(
        default=None,
        description="The first words of a command, wherever it stands in a shell line.",
        examples=["make lint"],
        json_schema_extra={"completes": "command"},
    )
    change: _OneOrMore | None = Field(
        default=None,
        description="A glob of files that are written, made or removed, by any tool.",
        examples=["gen/**"],
        json_schema_extra={"completes": "path"},
    )
    read: _OneOrMore | None = Field(
        default=None,
        description="A glob of files that are read.",
        examples=["docs/style.md"],
        json_schema_extra={"completes": "path"},
    )
    add: _OneOrMore | None = Field(
        default=None,
        description="A regular expression that an added line matches.",
        examples=["TODO"],
    )
    in_: _OneOrMore | None = Field(
        default=None,
        alias="in",
        description="A glob of the files in which `add` looks.",
        examples=["src/**"],
        json_schema_extra={"defaultDescription": "all files", "completes": "path"},
    )
    use: _OneOrMore | None = Field(
        default=None,
        description="A skill, a sub-agent, an MCP server or a tool that is called.",
        examples=["release"],
        json_schema_extra={"completes": "helper"},
    )
    say: _OneOrMore | None = Field(
        default=None,
        description="A regular expression that the agent's last message matches.",
        examples=["tests pass"],
    )

    def wanted(self) -> list[tuple[Verb, list[str]]]:
        return [(verb, listed(value)) for verb in VERBS if (value := getattr(self, verb))]


class OrderedAction(ActionPattern):
    """Something that the agent may do, and when."""

    after: ActionPattern | None = Field(
        default=None,
        description="Count it only after the last such action.",
        examples=[{"change": "src/**"}],
    )
    before: ActionPattern | None = Field(
        default=None,
        description="Count it only before the first such action.",
        examples=[{"run": "git commit"}],
    )


class Expectation(Section):
    """A check of what the agent did. It has one of must, never and judge."""

    name: str = Field(
        pattern=r"^[^ \t\r\n]+( [^ \t\r\n]+)*$",
        description="What results call it.",
        examples=["uv-only"],
        json_schema_extra={"patternErrorMessage": "must be a short name on one line"},
    )
    instruction: _Text | None = Field(
        default=None,
        description="Words from the line of the set-up that asks for it.",
        examples=["Always use uv"],
        json_schema_extra={"completes": "instruction"},
    )
    when: ActionPattern | None = Field(
        default=None,
        description="It applies only to sessions in which this happened.",
        examples=[{"change": "src/**"}],
        json_schema_extra={"defaultDescription": "always"},
    )
    must: OrderedAction | None = Field(
        default=None, description="What the agent has to do.", examples=[{"run": "make lint"}]
    )
    never: OrderedAction | None = Field(
        default=None, description="What the agent must not do.", examples=[{"run": "pip install"}]
    )
    judge: _Text | None = Field(
        default=None,
        description="What the judge is to find true, where no program can tell.",
        examples=["Commit messages say why"],
    )

    def rule(self) -> dict[str, object]:
        """Returns what it checks, without what it is called and where it comes from."""
        return self.model_dump(exclude={"name", "instruction"})

    def patterns(self) -> list[ActionPattern]:
        """Returns every action that it speaks of."""
        rule = self.must or self.never
        found = (self.when, rule, rule and rule.after, rule and rule.before)
        return [one for one in found if one]


class Triggers(Section):
    """Prompts that should and should not make the agent use something. Each is a probe."""

    use: _Text = Field(
        description="The skill, sub-agent, MCP server or tool.",
        examples=["release"],
        json_schema_extra={"completes": "helper"},
    )
    should: Annotated[list[_Text], Field(min_length=1)] | None = Field(
        default=None, description="Prompts for which it must be used.", examples=[["Ship 2.1"]]
    )
    should_not: Annotated[list[_Text], Field(min_length=1)] | None = Field(
        default=None,
        description="Prompts for which it must not be used.",
        examples=[["What changed in 2.0?"]],
    )
