"""Send mutated documents through the reader, findings and completion.

`python -m tests.bench.mutate COUNT [FIRST]`. Each document has its own seed, so that one that
fails can be run alone.
"""

import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from zelda.config.kinds import PROJECT, RUN, SUITE
from zelda.config.loading import parse_document
from zelda.language.completion.complete import complete
from zelda.language.findings.collect import findings_in
from zelda.language.sources import Source, load_project_leniently
from zelda.yamldoc.finding import edited

SAMPLES = (
    (
        PROJECT,
        "zelda.config.yaml",
        "# Settings\njudgeModel: sonnet\ngatewayUrl: https://example.com/v1\ntestDir: zelda\n"
        "execution:\n  backend: local  # here\n  agentboxPath: ./box\n  maxTurns: 12\n"
        "metrics: {efficiency: true, codeQuality: false}\nsetupPaths:\n- 'a b.sh'\n",
    ),
    (
        SUITE,
        "zelda/test-a.yaml",
        "prompt: |\n  Fix the total 🛒\n  Then: test it.\nacceptanceCriteria:\n  - &a It works\n"
        '  - "It says: 買い物"\n  - *a\n  - It wraps\n    around\ntestCommand: npm test\n'
        "execution:\n  <<: {maxTurns: 5}\n  taskSize: xl\nstaticAnalysis: [ruff check ., mypy]\n",
    ),
    (
        SUITE,
        "zelda/test-a.yaml",
        '{\n  "prompt": "Go",\n  "acceptanceCriteria": ["a", "b"],\n'
        '  "metrics": {"codeQuality": true}\n}\n',
    ),
    (
        RUN,
        ".zelda/runs/RUN-20260115-001/run.yaml",
        "id: a\ncreated_at: 2026-01-15\nstatus: done\ntasks:\n  - task_id: a\n  - {task_id: b}\n",
    ),
)
_PIECES = (
    *":-#&*!|>'\"%@`[]{},?=\\\t\n\r \x00\x85\xa0\u2028\ufeff🛒",
    *(": ", "- ", " #1", "  ", "---\n", "<<: ", "!!int ", "```", "yes", "1e999", "\\ud83d"),
    *("backend: a/b\n", "maxTurns: 1\n", "metrics:\n", "prompt: Go\n"),
)


def mutated(text: str, random: Random) -> str:
    for _ in range(random.randint(1, 4)):
        at, lines = random.randint(0, len(text)), text.splitlines(keepends=True) or [""]
        match random.randrange(8):
            case 0:
                text = text[:at] + text[at + random.randint(1, 12) :]
            case 1:
                lines.insert(random.randrange(len(lines)), random.choice(lines))
                text = "".join(lines)
            case 2:
                line = random.randrange(len(lines))
                lines[line] = random.choice(("", " ", "\t", "    ")) + lines[line].lstrip(" ")
                text = "".join(lines)
            case 3:
                text = random.choice((text[:at], text.replace("\n", "\r\n")))
            case _:
                text = text[:at] + random.choice(_PIECES) + text[at:]
    return text


@contextmanager
def sample_project() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        for _, name, text in SAMPLES:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        for name in ("package.json", "package-lock.json"):
            (root / name).write_text("{}")
        yield root


def case(root: Path, seed: int) -> tuple[Source, str]:
    random = Random(seed)
    kind, name, text = random.choice(SAMPLES)
    project = load_project_leniently(root / "zelda.config.yaml")
    return Source(root / name, kind, project), mutated(text, random)


def exercise(source: Source, text: str, offset: int) -> None:
    findings = findings_in(source, parse_document(text, source.kind.parse_code))
    fixes = [finding.fix.edits for finding in findings if finding.fix]
    spans = [finding.span for finding in findings] + [edit.span for fix in fixes for edit in fix]
    spans += [suggestion.edit.span for suggestion in complete(source, text, offset)]
    assert all(0 <= start <= end <= len(text) for start, end in spans)
    for fix in fixes:
        assert all(one.span.end <= next_.span.start for one, next_ in pairwise(fix))
        assert edited(text, fix) != text


def main(count: int, first: int = 0) -> int:
    failures, started = 0, time.monotonic()
    with sample_project() as root:
        for seed in range(first, first + count):
            source, text = case(root, seed)
            try:
                exercise(source, text, Random(seed).randint(0, len(text)))
            except Exception:
                failures += 1
                print(f"seed {seed}: {text!r}\n{traceback.format_exc(limit=-2)}")
    print(f"{count:,} documents, {failures} failures, {time.monotonic() - started:.0f} s")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
