"""The seeds on disk grow with the trials under way, and not with the variants."""

from collections import Counter

from tests.fake_agent import project_with
from tests.machine import suite
from zelda.agents.registry import DEFAULT_AGENT
from zelda.config.project import load_project, load_suites
from zelda.experiment.variants import ablations
from zelda.process import execute
from zelda.records.evaluation import EvaluationSpec
from zelda.worker.trials import TrialLoader
from zelda.workspace.project_snapshot import snapshot_project


async def test_an_ablation_keeps_two_seeds_and_those_in_use(tmp_path):
    sections = "".join(f"## Part {number}\nMind rule {number}.\n" for number in range(5))
    root = project_with(tmp_path, {"zelda/test-a.yaml": suite(), "CLAUDE.md": sections})
    project, seeds, records = load_project(root), tmp_path / "seeds", []
    snapshot = await snapshot_project(project, DEFAULT_AGENT.layout, execute)
    with snapshot.history(print) as history:
        start = await snapshot.suite_start(load_suites(project)[0], history)
    for variant in await ablations(snapshot, []):
        origin = (await snapshot.varied(start, variant.change)).provenance
        records.append(EvaluationSpec.of(origin, "local", scripted=True).new_evaluation("a"))
    loader, counts = TrialLoader(snapshot.store, seeds, Counter()), []

    for record in [*records, records[-1]]:
        async with loader.open(record) as trial:
            async with loader.open(record):
                counts.append(len(list(seeds.iterdir())))
            assert trial.plan.seed.folder.is_dir()

    assert counts == [1, 2, 3, 3, 3, 3]
    assert len(list(seeds.iterdir())) == 2
