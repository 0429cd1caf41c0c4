"""A flagged pass must never read as a clean one, wherever a result is shown."""

import pytest

from tests.experiment.test_comparison import FLAG, FLAGGED
from tests.report.outputs import terminal
from tests.report.records import store, trials
from zelda.report.editor.rows import rows_below
from zelda.report.editor.suite_states import suite_states
from zelda.report.html.page import run_html
from zelda.report.json.results import RunJson
from zelda.report.junit import run_junit
from zelda.report.markdown import run_summary_markdown

OUTPUTS = {
    "terminal": terminal,
    "json": lambda run, _: RunJson.of(run).model_dump_json(),
    "markdown": lambda run, _: run_summary_markdown(run),
    "junit": lambda run, _: run_junit(run).decode(),
    "html, above the evaluations": lambda *given: (
        run_html(*given).decode().split('<details class="evaluation')[0]
    ),
    "the editor's tests": lambda run, _: str(suite_states(run)[0].messages),
    "the editor's runs": lambda run, _: rows_below(run.evaluations, {}, None)[0].tooltip,
}


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("baseline", [0, 4])
def test_a_flag_is_in_every_output(results, output, baseline):
    made = trials("a", 4, 4, metrics=FLAGGED) + trials("a", 0, baseline, variant="none")
    assert FLAG in OUTPUTS[output](store(results, made), results)


def test_a_comparison_counts_its_flagged_passes(results):
    run = store(results, trials("a", 3, 4, metrics=FLAGGED) + trials("a", 0, 4, variant="none"))
    (row,) = RunJson.of(run).comparisons
    assert (row.flagged, row.baseline_flagged) == (3, 0)
