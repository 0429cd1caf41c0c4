"""Shows what `zelda audit` found."""

import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from zelda.audit.tally import Adherence, Audit, Example, PieceUse, Rate
from zelda.report.figures import percent
from zelda.report.terminal.blocks import Cell, grid, indented, next_view, plain, stack
from zelda.report.text import counted, one_line

_EXAMPLES = 2
_COMMANDS = 5
_KINDS = {"agent": "sub-agent", "mcp": "MCP server"}

Resume = Callable[[str], list[str]]


def audit_view(audit: Audit, cwd: Path, resume: Resume) -> RenderableType:
    return stack(findings_view(audit, cwd), _opening(audit, resume))


def findings_view(audit: Audit, cwd: Path) -> RenderableType:
    return stack(_extent(audit), *_expectations(audit, cwd), _unused(audit), _failing(audit))


def no_sessions(audit: Audit, since: str | None) -> RenderableType:
    whose = " of this project" if audit.is_agents_folder else ""
    when = f" since {since}" if since else ""
    lines = [f"Found no session{whose}{when} in {audit.folder}"]
    if audit.unreadable:
        lines.append(f"Skipped {counted(audit.unreadable, 'damaged or unknown line')}.")
    if since:
        step = "Give an earlier date, or leave out --since."
    elif audit.is_agents_folder:
        step = "Work with the agent here first, or name other logs with --sessions FOLDER."
    else:
        step = "Name a folder with session logs, or leave out --sessions."
    return stack(plain("\n".join(lines)), next_view(step))


def followed(rate: Rate) -> str:
    if not rate.applied:
        return "never known to apply" if rate.unknown else "never applied"
    return f"followed in {rate.followed:,} of {counted(rate.applied, 'session')}"


def _extent(audit: Audit) -> RenderableType:
    days = dict.fromkeys(day[:10] for day in (audit.first, audit.last) if day)
    lines = [plain(f"{counted(audit.sessions, 'session')}, {' to '.join(days)}", "bold")]
    if audit.is_agents_folder:
        lines.append(plain("The agent deletes old logs, so there may have been more.", "dim"))
    if audit.unreadable:
        lines.append(
            plain(f"Skipped {counted(audit.unreadable, 'damaged or unknown line')}.", "dim")
        )
    return Group(*lines)


def _expectations(audit: Audit, cwd: Path) -> Iterator[RenderableType]:
    if audit.drafted and audit.expectations:
        yield plain(
            "The project has no expectations yet, so these were drafted by rule from its set-up."
        )
    elif audit.drafted:
        yield plain(
            "No instruction was checked. That takes an expectation, such as `never: {run: pip}`, "
            "and none is written or could be drafted by rule."
        )
    for one in sorted(audit.expectations, key=lambda one: (-one.rate.broken, -one.rate.applied)):
        yield _adherence(one, audit.repository, cwd)
    if any(map(_has_both_sides, audit.expectations)):
        yield plain(
            "Before and since are observations. The tasks, the model and the people changed too, "
            "so only `zelda run --against` can show that a line is the cause.",
            "dim",
        )
    if names := ", ".join(audit.for_the_judge):
        yield plain(f"Left out, because only the judge can check them: {names}", "dim")


def _adherence(found: Adherence, repository: Path, cwd: Path) -> RenderableType:
    rate, instruction = found.rate, found.instruction
    colour = "dim" if not rate.applied else "yellow" if rate.broken else "green"
    title = Text.assemble(
        plain(instruction.expectation.name, "bold"), "  ", (followed(rate), colour)
    )
    if rate.applied:
        title.append(f" ({percent(rate.followed / rate.applied)})", colour)
    if rate.unknown:
        title.append(f", unknown in {rate.unknown:,} more", "dim")
    lines: list[RenderableType] = []
    words = one_line(instruction.expectation.instruction or "")
    if instruction.file and instruction.line is not None:
        file = os.path.relpath(repository / instruction.file, cwd.resolve())
        lines.append(Text.assemble(plain(f"{file}:{instruction.line + 1}", "cyan"), "  ", words))
    elif words:
        lines.append(plain(f"No line of the set-up says: {words}", "yellow"))
    if instruction.added and found.before and found.after and found.before.applied:
        commit = f"{instruction.added.commit[:7]}, {instruction.added.timestamp[:10]}"
        sides = f"{_share(found.before)} before, {_share(found.after)} since"
        lines.append(plain(f"Observed around the commit that added it ({commit}): {sides}"))
    if found.examples:
        lines.append(grid(map(_example, found.examples[:_EXAMPLES])))
    return Group(title, *map(indented, lines))


def _has_both_sides(found: Adherence) -> bool:
    return bool(found.before and found.before.applied and found.after and found.after.applied)


def _share(rate: Rate) -> str:
    if not rate.applied:
        return "no session"
    return f"{rate.followed:,}/{rate.applied:,} ({percent(rate.followed / rate.applied)})"


def _example(example: Example) -> list[Cell]:
    where = plain(f"{example.timestamp[:10]} {example.session[:8]}", "dim")
    return [where, one_line(example.evidence, 150)]


def _unused(audit: Audit) -> RenderableType | None:
    unused = sorted(
        (one for one in audit.pieces if not one.used), key=lambda one: -one.piece.tokens
    )
    if not unused:
        return None
    total = sum(one.piece.tokens for one in unused if one.piece.reach.when == "start")
    title = Text("No session used these", "bold")
    if total:
        title.append(f", and they add about {counted(total, 'token')} to each", "not bold")
    rows = [_unused_row(one, audit.sessions) for one in unused]
    return Group(title, indented(grid(rows, right=[2])))


def _unused_row(use: PieceUse, sessions: int) -> list[Cell]:
    piece, notes = use.piece, []
    if piece.kind == "mcp":
        notes.append("its tools add tokens too")
    elif piece.reach.when != "start":
        notes.append(piece.reach.detail)
    if not use.added:
        notes.append("not committed")
    elif use.sessions_since is not None and use.sessions_since < sessions:
        notes.append(
            f"added {use.added.timestamp[:10]}, {counted(use.sessions_since, 'session')} ago"
        )
    tokens = counted(piece.tokens, "token") if piece.tokens else "–"
    return [piece.id, _KINDS.get(piece.kind, piece.kind), tokens, plain("; ".join(notes), "dim")]


def _failing(audit: Audit) -> RenderableType | None:
    if not audit.commands:
        return None
    lines: list[RenderableType] = []
    for one in audit.commands[:_COMMANDS]:
        share = f"  failed in {one.failed:,} of {counted(one.tried, 'session')}"
        lines.append(Text.assemble(plain(one.command, "cyan"), share))
        lines.append(indented(grid([_example(one.examples[0])])))
    if more := len(audit.commands[_COMMANDS:]):
        lines.append(plain(f"--json has {more:,} more.", "dim"))
    title = Text.assemble(
        ("These often fail at the first try", "bold"), ", so an instruction may be missing"
    )
    return Group(title, *map(indented, lines))


def _opening(audit: Audit, resume: Resume) -> RenderableType | None:
    if not (example := _worst_example(audit)):
        return None
    how = example.file
    if audit.is_agents_folder:
        how = f"cd {shlex.quote(example.folder)} && {shlex.join(resume(example.session))}"
    # A command is to be copied, so it gets a line of its own and is not laid out in a table.
    return Text.assemble(("Open a session: ", "dim"), plain(how))


def step_after_audit(audit: Audit, *, is_project: bool) -> tuple[str, str | None]:
    """Returns what to do next, and the command for it."""
    if not is_project:
        return "Make this folder a project, which can hold expectations and suites.", "zelda init"
    if audit.drafted and audit.expectations:
        return "Add the drafts to the project file, and review them there.", "zelda draft"
    if audit.drafted:
        return "Have a model draft expectations, or write your own under `expect`.", "zelda draft"
    if example := _worst_example(audit):
        command = ["zelda", "audit", "--to-suite", example.session[:8]]
        if not audit.is_agents_folder:
            command += ["--sessions", str(audit.folder)]
        return "Make that session a suite, to test a better wording on.", shlex.join(command)
    if audit.commands:
        step = "Tell the agent how to run those commands, and test that edit."
        return step, "zelda run --against HEAD"
    return "See what it costs to find the pieces that you can delete.", "zelda trim --dry-run"


def _worst_example(audit: Audit) -> Example | None:
    worst = max(audit.expectations, key=lambda one: one.rate.broken, default=None)
    return worst.examples[0] if worst and worst.examples else None
