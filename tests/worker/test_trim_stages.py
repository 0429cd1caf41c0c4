"""A trim's stages, its reports and its patch."""

import asyncio
import shutil

import pytest

from tests.machine import Machine, git, write
from tests.trims import FILES, HISTORY, KEPT, SCRIPTED, STYLE, WHOLE, finished, launched
from zelda.commands.apply_trim import apply_trim
from zelda.commands.catalog import Catalog
from zelda.config.project import load_project
from zelda.errors import ZeldaError
from zelda.lsp.results.trim import dimmed
from zelda.process import execute
from zelda.records.events import EventReader
from zelda.records.results import Results
from zelda.report.html.page import run_html
from zelda.report.markdown import run_summary_markdown
from zelda.runs.live import LiveRun
from zelda.runs.status import read_run
from zelda.runs.trim import add_stage
from zelda.workspace.places import open_store

pytestmark = pytest.mark.flow


@pytest.fixture(scope="module")
def screened(tmp_path_factory):
    """A trim that was stopped between its first two stages."""
    machine = Machine(tmp_path_factory.mktemp("machine"))
    root, ran = launched(machine, FILES)
    run = finished(root, most=len(ran.json["evaluations"]))
    run.folder.cancel_request.unlink()
    yield root, ran
    machine.close()


@pytest.fixture(scope="module")
def confirmed(screened, tmp_path_factory):
    root = shutil.copytree(screened[0], tmp_path_factory.mktemp("confirmed") / "project")
    results = Results(root / ".zelda/runs")
    before = read_run(results, screened[1].json["id"])
    # A worker was killed after it had stored the next stage, and before run.yaml had it.
    asyncio.run(add_stage(before.folder, before.evaluations, open_store(root, execute), root))
    write(root, {"CLAUDE.md": "Today's text has no mark.", "zelda/test-a.yaml": "broken: ["})
    live = LiveRun(results, before.id)
    run = finished(root)
    git(root, "checkout", "CLAUDE.md", "zelda")
    return root, run, live


def test_the_price_and_the_guards_come_first_and_the_budget_holds(screened):
    ran = screened[1]
    assert "Testing 3 of 4 pieces" in ran.err and "At most 48 evaluations" in ran.err
    assert "CLAUDE.md#Secrets" in ran.err
    assert {one["status"] for one in ran.json["evaluations"]} == {"cancelled"}
    assert (ran.json["trim"]["confirmed"], ran.json["trim"]["removed"]) == (False, [])


def test_a_trim_that_stopped_between_stages_is_not_finished_and_cannot_be_applied(
    screened, machine
):
    root, id = screened[0], screened[1].json["id"]
    run = read_run(Results(root / ".zelda/runs"), id)
    assert {one.status for one in run.evaluations} == {"done"} and run.status == "error"
    assert run_summary_markdown(run).startswith("# Not finished")
    with pytest.raises(ZeldaError, match="not confirmed") as refusal:
        asyncio.run(apply_trim(load_project(root), run, execute, dry_run=False))
    assert f"zelda resume {id}" in refusal.value.user_message

    copy = shutil.copytree(root, machine.folder / "copy")
    assert "size was fixed" in machine.zelda(copy, "resume", "--trials", 1).err
    resumed = machine.zelda(copy, "resume", "--json")
    assert "Screening goes on" in resumed.err
    assert len(resumed.json["evaluations"]) == 32 and "budget" in resumed.json["reason"]


def test_stages_come_from_the_snapshot_and_a_kill_leaves_nothing_behind(confirmed):
    _, run, live = confirmed
    assert (run.status, run.trim.confirmed) == ("completed", True)
    assert run.trim.removed == ("CLAUDE.md#Style <b>", "CLAUDE.md#History")
    assert len(run.evaluations) == 40 == len(list(run.folder.path.parent.glob("a-*")))
    assert len({(one.variant, one.trial) for one in run.evaluations}) == 40
    assert len({one.provenance.blinding for one in run.evaluations} - {None}) == 1
    for one in run.evaluations:
        assert one.provenance.pieces.keys() == run.trim_plan.facts.keys() - set(one.trim.left_out)
    events = EventReader(run.folder.events).read_new()
    started = [one.task_id for one in events if one.type == "evaluation_started"]
    rounds = {one.id: (one.trim.stage, one.trial) for one in run.evaluations}
    assert [rounds[id] for id in started] == sorted(rounds.values())
    assert live.advance() and live.run.evaluations == run.evaluations


def test_every_report_leads_with_the_decision(confirmed, machine):
    root, run, _ = confirmed
    shown = " ".join(machine.zelda(root, "show").out.split())
    page = run_html(run, Results(run.folder.path.parent)).decode()
    for text in (shown, run_summary_markdown(run), page):
        assert "Remove 2 of 4 pieces: that saves about" in text and "-It began in 2019." in text
        assert "% slower, at most" in text and "points fewer passes" in text
        assert "It forbids something (“Never”)" in text
    assert "Style <b>" not in page and page.count('href="#piece-') == 6
    assert shown.endswith(f"zelda apply {run.id}")


def test_after_clean_it_applies_byte_for_byte_but_not_to_a_changed_file(confirmed, machine):
    root = shutil.copytree(confirmed[0], machine.folder / "copy")
    file, run = root / "CLAUDE.md", confirmed[1]
    assert machine.zelda(root, "clean").code == 0
    file.write_bytes(WHOLE.replace("a key", "keys").encode())
    with pytest.raises(ZeldaError, match=r"CLAUDE\.md changed since"):
        asyncio.run(apply_trim(load_project(root), run, execute, dry_run=False))

    file.write_bytes(WHOLE.encode())
    assert machine.zelda(root, "apply", run.id, "--json").json["applied"]
    assert file.read_bytes() == f"\ufeff{KEPT}".encode()
    with pytest.raises(ZeldaError, match="has this trim already"):
        asyncio.run(apply_trim(load_project(root), run, execute, dry_run=False))


def test_the_editor_dims_what_can_go_while_the_rest_is_unchanged(confirmed):
    root, _, _ = confirmed
    (catalog := Catalog(root / ".zelda/runs")).refresh()

    def lines(text):
        found = asyncio.run(dimmed(load_project(root), catalog.digests, root / "CLAUDE.md", text))
        return [(one.removal.range.start.line, one.removal.range.end.line) for one in found]

    assert lines(STYLE + KEPT + HISTORY) == [(0, 3), (9, 11)]
    assert lines(KEPT + HISTORY) == [(6, 8)]
    assert lines(STYLE.replace("brief", "bold") + KEPT + HISTORY) == [(9, 11)]
    assert lines(STYLE + KEPT.replace("MARK", "") + HISTORY) == []


def test_when_the_first_trim_fails_the_second_is_what_is_shown_and_applied(machine):
    copies = "".join(f"## Copy {n}\nMARK {n}.\n" for n in range(12))
    root, _ = launched(machine, FILES | {"CLAUDE.md": copies})
    assert "`zelda trim` finds" in machine.zelda(root, "ablate", *SCRIPTED, "--dry-run").out

    run = finished(root)

    assert [one.holds for one in run.trim.confirmations] == [False, True]
    assert [one.verdict for one in run.comparisons] == ["worse", "inconclusive"]
    assert run_summary_markdown(run).count("\n-MARK") == 9
    asyncio.run(apply_trim(load_project(root), run, execute, dry_run=False))
    assert (root / "CLAUDE.md").read_text().count("MARK") == 3
