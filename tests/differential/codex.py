"""Generates set-ups for Codex, starts the real one on them, and holds its request against ours."""

import asyncio
import itertools
import json
import posixpath
import random
import re

from tests.differential.setups import MARKER, Case
from tests.machine import DONE, git, write
from tests.setup.reading import read
from zelda.agents.codex.sign_in import scripted_credentials
from zelda.agents.registry import agent_named
from zelda.agents.scripted.script import Script
from zelda.agents.scripted.server import ScriptedModel
from zelda.process import execute
from zelda.setup.arrival import arrivals
from zelda.setup.pieces import imported_project_files, pieces

CODEX = agent_named("codex")
TEXTS = ["{}", "# A\n{}\n", "\ufeff# A\r\n{}\r\n", "<!-- {} -->", "@notes.md {}", " \n", "Größe {}"]
DESCRIPTIONS = [
    *["{}", "Use when: {}", '"{}: quoted"', "[a] {}", "|\n  a\n  {}", ">-\n  {}\n  b", "`a` {}"],
    *["a #b {}", "a --- {}", "a\n  {}", "a: b\n  {}", "{}\nstray words", "'{}", "{{a}} {}", "[{}]"],
    *["a" * 1100 + " {}", "{}\nargument-hint: <a: b>", "{}\nmetadata:\n\tkey: value", ""],
]
SKILLS = [
    *[".agents/skills/{}"] * 5,
    *[".codex/skills/{}", ".agents/skills/a/b/{}", ".agents/skills/.{}", ".claude/skills/{}"],
    *[".agents/skill/{}", ".agents/skills/1/2/3/4/5/{}", ".agents/skills/1/2/3/4/5/6/{}"],
]


def generate(seed):
    chance, numbers = random.Random(seed), itertools.count(1)
    folder = chance.choice(["", "", "app", "apps/web"])
    homes = ["", folder, folder, posixpath.join(folder, "below"), "beside"]
    files, links = {posixpath.join(folder, "code.py"): ""}, {}

    def marked(text):
        return text.format(f"MK{next(numbers)}X")

    def place(name):
        return posixpath.join(chance.choice(homes), name)

    def link(name, target):
        if name not in files and name not in links:
            links[name] = target

    for _ in range(chance.randint(1, 5)):
        name = chance.choice(["AGENTS.md"] * 4 + ["AGENTS.override.md", "CLAUDE.md", "TEAM.md"])
        files[place(name)] = marked(chance.choice(TEXTS))
    files["notes.md"] = marked("{}")
    if chance.random() < 0.3:
        link(place("AGENTS.md"), "notes.md")
    for number in range(chance.randint(1, 6)):
        skill = place(chance.choice(SKILLS).format(f"s{number}"))
        start = chance.choice(["---"] * 8 + ["\ufeff---", "\n---", "--- "])
        name = chance.choice([f"name: s{number}\n", "name: other\n", "", f"name: {'n' * 70}\n"])
        text = f"{start}\n{name}description: {marked(chance.choice(DESCRIPTIONS))}\n---\n"
        text = (text + marked("{}")).replace("\n", chance.choice(["\n", "\n", "\r\n"]))
        home = chance.choice([skill] * 5 + [f"shared/s{number}"] * 2)
        files[f"{home}/SKILL.md"] = text
        if home != skill:
            tail = chance.choice(["", "/SKILL.md"])
            link(skill + tail, home + tail)
        if chance.random() < 0.15:
            files[f"{home}/agents/openai.yaml"] = "policy:\n  allow_implicit_invocation: false\n"
    for number in range(chance.randint(0, 2)):
        keys = [f'name = "r{number}"', marked('description = "{}"'), 'developer_instructions = "a"']
        kept = [key for key in keys if chance.random() < 0.85]
        files[place(f".codex/agents/r{number}.toml")] = "\n".join(kept)
    if chance.random() < 0.4:
        fallbacks = chance.choice([["CLAUDE.md"], ["TEAM.md", "CLAUDE.md"]])
        files[place(".codex/config.toml")] = f"project_doc_fallback_filenames = {fallbacks}\n"
    return Case(files, links, folder)


def requests_of(case, scratch):
    """Returns the text of the first request of a plain `codex exec`."""
    root = write(scratch.resolve() / "project", case.files)
    git(root, "init", "-q", "--template=")
    for name, target in case.links.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(root / target)
    trust = f'[projects.{json.dumps(str(root))}]\ntrust_level = "trusted"\n'
    home, requests = write(scratch / "home", {".codex/config.toml": trust}), []
    with ScriptedModel(Script.model_validate({"agent": [DONE]}), requests.append) as model:
        done = asyncio.run(execute(bare_command(model.url, root / case.folder, home)))
    assert done.ok, done.stderr
    return (requests[0].opening,)


def bare_command(url, cwd, home):
    return CODEX.logs.demo_command("Go.", cwd, home, scripted_credentials(url, {}))


def disagreements(case, opening):
    setup = read(case.files, case.links, case.folder, CODEX)
    known = pieces(setup) + imported_project_files(setup)
    at_start = [piece for piece in known if piece.reach.when == "start"]
    ours, found = {m for piece in at_start for m in re.findall(MARKER, piece.sent)}, []
    for marker in sorted(ours ^ set(re.findall(MARKER, opening))):
        file = next(path for path, text in case.files.items() if marker in text)
        found.append(f"Codex {'did not send' if marker in ours else 'sent'} {marker} of {file}")
    arrived = arrivals(known, opening)
    differing = (piece for piece in at_start if arrived.get(piece.id, "") != piece.sent)
    return found or [f"The text of {piece.id} differs" for piece in differing]
