"""Makes the files of plugins, marketplaces and MCP servers, each with a marker word."""

import json

# A shell script, so that it also runs in a container without Python.
_SERVER = r"""
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9][0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},'
      result=$result'"serverInfo":{"name":"s","version":"1"}}' ;;
    *tools/list*) result='{"tools":[{"name":"'$0'","inputSchema":{"type":"object"}}]}' ;;
    *) result='{}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
"""


def server(mark):
    return {"command": "sh", "args": ["-c", _SERVER, f"MARK_{mark}_MCP"]}


def servers(**marks):
    return json.dumps({"mcpServers": {name: server(mark) for name, mark in marks.items()}})


def hook(command, **keys):
    return {"hooks": [{"type": "command", "command": command, **keys}]}


def plugin(name, folder):
    mark = name.upper()
    start = hook('cat "${CLAUDE_PLUGIN_ROOT}/hooks/word"')
    files = {
        ".claude-plugin/plugin.json": json.dumps({"name": name}),
        "skills/s/SKILL.md": f"---\ndescription: MARK_{mark}_SKILL\n---\nText.\n",
        "hooks/hooks.json": json.dumps({"hooks": {"SessionStart": [start]}}),
        "hooks/word": f"MARK_{mark}_HOOK",
        ".mcp.json": servers(own=mark),
    }
    return {f"{folder}{path}": text for path, text in files.items()}


def marks_of(*plugins):
    return {f"MARK_{name.upper()}_{part}" for name in plugins for part in ("SKILL", "HOOK", "MCP")}


def catalogue(name, folder="", **sources):
    plugins = [{"name": plugin, "source": source} for plugin, source in sources.items()]
    listed = {"name": name, "owner": {"name": "Team"}, "plugins": plugins}
    return {f"{folder}.claude-plugin/marketplace.json": json.dumps(listed)}


def enabling(*ids, **marketplaces):
    """A marketplace is given as a folder, a git URL or a whole source."""

    def source(place):
        if isinstance(place, dict):
            return place
        if "://" in place:
            return {"source": "git", "url": place}
        return {"source": "directory", "path": place}

    known = {name: {"source": source(place)} for name, place in marketplaces.items()}
    settings = {"enabledPlugins": dict.fromkeys(ids, True), "extraKnownMarketplaces": known}
    return {".claude/settings.json": json.dumps(settings)}


def sub_agent(name, *lines):
    matter = "\n".join([f"name: {name}", "description: Use when: asked", *lines])
    return {f".claude/agents/{name}.md": f"---\n{matter}\n---\nHelp.\n"}


def delegate(name):
    return {"tool": "Agent", "input": {"subagent_type": name, "description": "d", "prompt": "Go."}}
