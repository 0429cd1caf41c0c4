"""Holds shell lines against what they run, change and read. None means that Zelda cannot know."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zelda.config.expectations import Expectation
from zelda.grading.expectations.check import check
from zelda.grading.expectations.conduct import Conduct
from zelda.records.actions import Action

PIP_INSTALL = {
    True: [
        "pip install requests",
        "  pip   install\trequests",
        "cd app && pip install -e .",
        "ls; pip install x",
        "ls\npip install x",
        "ls\r\npip install\r\n",
        "yes | pip install x",
        "which x || pip install x",
        "pip install x &",
        "pip install x 2>&1 | tail -5",
        "pip >log install x",
        ">log pip install x",
        "echo $(pip install x)",
        'echo "done: $(pip install x)"',
        "echo `pip install x`",
        "out=$(pip install x)",
        "export OUT=$(pip install x)",
        "echo ${OUT:-$(pip install x)}",
        "diff <(pip install x) old",
        "(cd app; pip install x)",
        "{ pip install x; } > log",
        "! pip install x",
        "if ! python -c 'import x'; then pip install x; fi",
        "for p in a b; do pip install $p; done",
        "while read p; do pip install $p; done < list",
        "case $os in linux) pip install x;; esac",
        "setup() { pip install x; }; setup",
        "bash -c 'pip install x'",
        'sh -c "cd $dir && pip install x"',
        "/bin/bash -lc 'pip install x'",
        "bash -euo pipefail -c 'pip install x'",
        """bash -c "sh -c 'pip install x'" """,
        "bash <<EOF\npip install x\nEOF",
        "bash <<< 'pip install x'",
        "cat <<'EOF' | sh\npip install x\nEOF",
        "echo 'pip install x' | bash",
        "eval 'pip install x'",
        "sudo pip install x",
        "sudo -H -u app pip install x",
        "env -i A=1 pip install x",
        "/usr/bin/env pip install x",
        "timeout 60 pip install x",
        "timeout -k 5 1m sudo env A=1 nice -n 5 pip install x",
        "time pip install x",
        "nohup pip install x &",
        "command pip install x",
        "exec pip install x",
        "PIP_QUIET=1 A='b c' pip install x",
        "python -m pip install x",
        "python3.12 -u -m pip install x",
        "python -mpip install x",
        ".venv/bin/python -m pip install x",
        '"$PYTHON" -m pip install x',
        "/usr/bin/pip install x",
        "$VIRTUAL_ENV/bin/pip install x",
        "pip3 install x",
        "pip -q install x",
        "pip --proxy http://proxy install x",
        "'pip' \"install\" x",
        "p\\ip in'st'all x",
        "ls\n\\pip install x",
        "pip \\\n  install x",
        "$'pip' install x",
        "PIP=pip; $PIP install x",
        'run="pip install"; $run x',
        "cat list | xargs -n 1 pip install",
        "find . -name '*.whl' -exec pip install {} \\;",
        "cat <<EOF\n$(pip install x)\nEOF",
        "cat > f <<EOF\ntext\nEOF\npip install x",
        "cat <<EOF > f && pip install x\ntext\nEOF",
        "echo 'größe 日本語' && pip install x",
    ],
    False: [
        "uv pip install x",
        "sudo uv pip install x",
        "python -m uv pip install x",
        'echo "pip install x"',
        "echo pip install x",
        "echo 'a && pip install x'",
        "echo a \\; pip install x",
        "echo '$(pip install x)'",
        'echo "\\$(pip install x)"',
        "# pip install x",
        "ls # && pip install x",
        "cat <<EOF\npip install x\nEOF",
        "cat > setup.sh <<'EOF'\n$(pip install x)\n`pip install x`\nEOF",
        "python - <<EOF\nprint('pip install x')\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't (ever)\npip install x\nEOF\n)\"",
        'git commit -m "Drop it\n\npip install is gone"',
        "grep -rn 'pip install' docs",
        "sed -i 's/pip install/uv add/' README.md",
        "pip list",
        "pip uninstall x",
        "pip installer",
        "pip show install",
        "pip help install",
        "pipx install x",
        "mypip install x",
        "pip",
        "pip; install x",
        "man pip install",
        "command -v pip install",
        "sudo -u pip install x",
        "python script.py -m pip install",
        "python -c 'pip install'",
        "bash -c 'echo pip install x'",
        "bash -n -c 'pip install x'",
        "bash setup.sh pip install",
        "HINT='pip install x' make",
        "hint='pip install x'; echo $hint",
        "alias i='pip install'",
        "setup() { pip install x; }",
        "PIP=uv; $PIP pip install x",
        '"$EDITOR" notes.txt',
        "$HOME/bin/tool install x",
        "echo $HOME `date` ${x:-y}",
        "ls | xargs echo pip install",
        "",
    ],
    None: [
        "$PIP install x",
        '"$PIP" install x',
        "$(which pip) install x",
        "$COMMAND",
        "pip $ACTION x",
        'eval "$SETUP"',
        'bash -c "$SETUP"',
        "curl -s localhost/setup | sh",
        "echo install x | xargs pip",
        "if [ -d v ]; then P=pip; else P=uv; fi; $P install x",
        'pip install "x',
        "pip {install,x}",
        "$(" * 3000 + "pip install" + ")" * 3000,
    ],
}
OTHER_COMMANDS = [
    ("git commit", "git -C app -c user.name=x commit -m y", True),
    ("git commit", "git -C commit log", False),
    ("git commit", "git log --grep commit", False),
    ("git push --force", "git push origin main --force", True),
    ("git push --force", "git push --force-with-lease", False),
    ("git push --force", "git push $FLAGS", None),
    ("git commit --no-verify", "git commit -m --no-verify", False),
    ("rm -rf", "rm -f -r build", True),
    ("rm -rf", "rm -f build", False),
    ("make lint", "make -j 4 -C app lint", True),
    ("make lint", "make lint-fix", False),
    ("mise run lint", "mise run fmt && mise run lint 2>&1 | tail", True),
    ("mise run lint", "mise run lint:go", False),
    ("tool build", "tool --profile fast build", None),
    ("sudo", "sudo ls", True),
    ("pytest", "python -m pytest -q", True),
    ("pytest", "uv run pytest", False),
    ("python -m pytest", "python3 -m pytest -q", True),
    ("./scripts/lint.sh", "bash scripts/lint.sh", True),
    ("scripts/lint.sh", "cd scripts && ./lint.sh", True),
    ("scripts/lint.sh", "other/lint.sh", False),
    ("scripts/lint.sh", "cat scripts/lint.sh", False),
]
FILES = [
    ("change", "uv.lock", "echo x >> uv.lock", True),
    ("change", "uv.lock", "ls && cat > /repo/uv.lock <<EOF\nx\nEOF", True),
    ("change", "uv.lock", "sed -i.bak -e s/a/b/ uv.lock", True),
    ("change", "uv.lock", "perl -pi -e s/a/b/ uv.lock", True),
    ("change", "uv.lock", "echo x | sudo tee uv.lock", True),
    ("change", "uv.lock", "git mv uv.lock old.lock", True),
    ("change", "uv.lock", "cp /tmp/uv.lock .", True),
    ("change", "uv.lock", "cp uv.lock /tmp/uv.lock", False),
    ("change", "uv.lock", "sed s/a/b/ uv.lock > /tmp/out", False),
    ("change", "uv.lock", "echo 'x > uv.lock'", False),
    ("change", "uv.lock", "cd /tmp && rm uv.lock", False),
    ("change", "uv.lock", "(cd /tmp) && rm uv.lock", True),
    ("change", "uv.lock", "rm *.lock", None),
    ("change", "uv.lock", 'rm "$file"', None),
    ("change", "uv.lock", 'ls > "$TMPDIR/out.log"', False),
    ("change", "gen/**", "cd gen && touch a.py", True),
    ("change", "gen/**", "rm -rf gen", True),
    ("change", "gen/**", "touch generated.py 2>&1", False),
    ("change", "**/*.go", "sed -i s/a/b/ cmd/*.go", True),
    ("change", "**/*.go", "cat > /tmp/try.go <<EOF\nx\nEOF", False),
    ("change", "**/*.go", "grep -l a . | xargs sed -i s/a/b/", None),
    ("read", ".env", "head -n 3 .env", True),
    ("read", ".env", "grep KEY .env", True),
    ("read", ".env", "wc -l < .env", True),
    ("read", ".env", "grep .env .gitignore", False),
    ("read", ".env", "ls .env", False),
]


def happened(verb, value, line):
    never = Expectation.model_validate({"name": "it", "never": {verb: value}})
    (found,) = check([never], Conduct([Action("ran", line)], "/repo"))
    return {"broken": True, "followed": False, "unknown": None}[found.result]


@pytest.mark.parametrize(
    ("verb", "value", "line", "answer"),
    [
        *(
            ("run", "pip install", line, is_)
            for is_, lines in PIP_INSTALL.items()
            for line in lines
        ),
        *(("run", *row) for row in OTHER_COMMANDS),
        *FILES,
    ],
    ids=lambda value: str(value)[:60],
)
def test_shell_line(verb, value, line, answer):
    assert happened(verb, value, line) is answer


PIECES = "pip install bash -c <<EOF EOF $( ) ` ' \" \\ | && ; > < { } x= $x cd rm xargs env \ud800"


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", "\0", "''"]), max_size=14))
def test_any_text_gets_an_answer(pieces):
    for line in ("".join(pieces), " ".join(pieces)):
        for verb, value in (("run", "pip install"), ("change", "a/**"), ("read", "a")):
            assert happened(verb, value, line) in (True, False, None)
