"""Reads a set-up from a dictionary of files, as Zelda reads one from a repository."""

from zelda.agents.registry import DEFAULT_AGENT
from zelda.setup.files import Scope, SetUp


def read(files, links=None, folder="", agent=DEFAULT_AGENT):
    links = links or {}
    setup = SetUp(Scope(agent.layout, folder), {}, links)
    wanted = {path for path in files if any(map(setup.scope.holds, setup.aliases(path)))}
    while wanted:
        setup.files.update({path: files[path].encode() for path in sorted(wanted)})
        setup = setup.with_imports(lambda path: path in files or path in links)
        wanted = (setup.imported & files.keys()) - setup.files.keys()
    return setup
