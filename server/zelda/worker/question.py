"""Puts one question to the judge's model, for a command that may not load the agent's SDK itself.

It reads a JSON object on standard input, and prints one with `answer` and its cost, or `error`.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from zelda.agents.credentials import read_dotenv
from zelda.agents.registry import project_judge
from zelda.config.project import load_project
from zelda.errors import explain
from zelda.grading.judge.judge import Judge, Prompt


async def answer(root: Path, asked: dict[str, Any]) -> dict[str, Any]:
    config, dotenv, variables = load_project(root).config, read_dotenv(root), asked["variables"]
    agent, model = project_judge(config)
    credentials = agent.find_credentials(os.environ, dotenv, config.gateway_url, model, variables)
    credentials = credentials.blanking(dotenv, os.environ, variables).at_home(root)
    await agent.check_endpoint(await credentials.judge.signed_in(credentials.secrets))
    env = credentials.withheld_from(os.environ)
    judge = Judge(agent, model, credentials, env, lambda type, text: None)
    prompt = Prompt("expectations", asked["instructions"])
    found = await judge.ask(prompt, asked["text"], asked["schema"])
    return {"answer": found, "costUsd": judge.cost_usd, "costUnknown": judge.cost_unknown}


def main() -> None:
    try:
        print(json.dumps(asyncio.run(answer(Path(sys.argv[1]), json.load(sys.stdin)))))
    except Exception as error:
        print(json.dumps({"error": explain(error).as_json()}))


if __name__ == "__main__":
    main()
