"""`zelda audit` checks the sessions that the user already had."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from zelda.cli import options
from zelda.cli.output import console, print_json, print_next
from zelda.errors import Code, ZeldaError


def audit(
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Leave out sessions that ended before, as 2026-01-31."),
    ] = None,
    sessions: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Read all the logs in this folder instead."),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Read this agent's logs, in place of the project's."),
    ] = None,
    drafts: Annotated[
        bool, typer.Option("--drafts", help="Only print the expectations that rules can draft.")
    ] = False,
    to_suite: Annotated[
        str | None, typer.Option(metavar="SESSION", help="Only write a suite from this session.")
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show how often your past sessions followed each instruction. Needs no key."""
    from zelda.commands.audit import Auditor, audited_agent
    from zelda.config.discovery import find_project_file

    if drafts and (since or sessions or as_json or to_suite):
        raise ZeldaError(
            Code.INVALID_ARGUMENT, "--drafts reads no session, and prints YAML", "Give it alone."
        )
    if to_suite is not None:
        _write_suite(to_suite, sessions, agent, as_json)
        return
    earliest = None if since is None else _date(since)
    audited = audited_agent(Path.cwd(), agent)
    auditor = Auditor(Path.cwd(), audited, os.environ, sessions)
    if drafts:
        print(text := auditor.drafts(), end="")
        if not text:
            console(stderr=True).print("No further instruction can be drafted by rule.")
        print_next("Have expectations written into the project file.", "zelda draft")
        raise typer.Exit(0 if text else 1)
    found = auditor.audit(earliest)
    if as_json:
        from zelda.report.json.audit import AuditJson

        print_json(AuditJson.of(found))
    else:
        from zelda.report.terminal.audit import audit_view, no_sessions, step_after_audit

        resume = audited.logs.resume_command
        view = (
            audit_view(found, Path.cwd(), resume) if found.sessions else no_sessions(found, since)
        )
        console().print(view)
        if found.sessions:
            print_next(*step_after_audit(found, is_project=bool(find_project_file(Path.cwd()))))
    raise typer.Exit(0 if found.sessions else 1)


def _write_suite(session: str, folder: Path | None, agent: str | None, as_json: bool) -> None:
    from zelda.cli.drafted import print_draft
    from zelda.commands.audit import audited_agent
    from zelda.commands.authoring.from_session import suite_from_session
    from zelda.config.project import load_project

    audited = audited_agent(Path.cwd(), agent)
    draft = suite_from_session(load_project(Path.cwd()), session, folder, audited, os.environ)
    print_draft(draft, "run", as_json=as_json)


def _date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError, OSError):
        raise ZeldaError(
            Code.INVALID_ARGUMENT,
            f"--since needs a date, and '{text}' is none",
            "Write it as 2026-01-31, or with a time as 2026-01-31T14:00.",
        ) from None
