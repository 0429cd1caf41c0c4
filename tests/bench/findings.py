"""Findings in a long CLAUDE.md of a large repository, beside those in a long suite."""

import itertools

from tests.bench.editing import PROJECT, Editor, suite_of
from tests.bench.figures import Row, medians, milliseconds
from tests.machine import commit_all, git, write


def instructions():
    """Of the 500 lines, 300 name a path or a script, and five of those paths were renamed."""
    return "".join(
        f"## Package {n}\n"
        f"- The entry point is `packages/p{n}/src/m{n}.ts`, which registers the routes.\n"
        f"- Read [the model](packages/p{n}/src/m1.ts) before you change how it is stored.\n"
        "- Run `npm run lint` before you commit, and fix all that it reports.\n"
        "- Keep each function short, and name it for what it does.\n"
        for n in range(100)
    )


def measure(root):
    code = {f"packages/p{p}/src/m{m}.ts": f"{p}" for p in range(500) for m in range(100)}
    text = f"@docs/style.md\n{instructions()}"
    own = {"CLAUDE.md": text, "docs/style.md": "Be brief.", "zelda.config.yaml": PROJECT}
    own |= {"package.json": '{"scripts": {"lint": "x"}}', "zelda/test-a.yaml": suite_of(1000)}
    commit_all(write(root, code | own))
    for n in range(10, 15):
        git(root, "mv", f"packages/p{n}/src/m{n}.ts", f"packages/p{n}/src/main.ts")
    commit_all(root, "Rename")

    suite, uri, versions = (
        Editor(root, 1000, ours=True),
        (root / "CLAUDE.md").as_uri(),
        itertools.count(1),
    )
    with suite.wire as wire:

        def open_it():
            wire.open(uri, text)
            wire.until(lambda: wire.diagnostics.get(uri))

        def edit(body):
            version = next(versions)
            wire.change(uri, version, {"text": f"{body}Mind rule {version}"})
            wire.until(
                lambda: (
                    (wire.published[-1]["uri"], wire.published[-1].get("version")) == (uri, version)
                )
            )

        first = milliseconds(open_it)
        for name, body in [("with an import", text), ("without one", instructions())]:
            times = medians(41, lambda body=body: milliseconds(lambda: edit(body)), suite.edit)
            assert wire.showing()[uri] == ["PATH_NOT_FOUND"] * 5
            yield Row(f"edit to diagnostics, {name}, ms", *times, 2)
        yield Row("opening the file to its first diagnostics, ms", first)
