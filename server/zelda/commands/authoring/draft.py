"""Drafts expectations for the instructions that have none, and adds them to the project file."""

import codecs
import json
import os
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property

from zelda.agents.credentials import Credentials, read_dotenv
from zelda.agents.registry import project_judge
from zelda.commands.dialogue import Dialogue, require_consent
from zelda.commands.preflight.questions import about_endpoints
from zelda.config.discovery import repository_root
from zelda.config.expectations import Expectation
from zelda.config.kinds import PROJECT
from zelda.config.loading import load_document
from zelda.config.project import Project
from zelda.config.validation.validate import validate
from zelda.errors import Code, ZeldaError
from zelda.language.drafting import by_model
from zelda.language.drafting.adding import addition
from zelda.language.drafting.by_model import ModelDrafts
from zelda.language.drafting.drafts import Draft, as_yaml
from zelda.language.drafting.open_lines import Place, by_rule, open_lines
from zelda.language.setup_files.on_disk import read_setup
from zelda.language.setup_files.repository import Repository
from zelda.process import Command, Executor
from zelda.records.files import write_atomically
from zelda.report import figures
from zelda.report.text import counted, listed
from zelda.setup.files import SetUp
from zelda.setup.pieces import estimate_tokens
from zelda.yamldoc.document import Document
from zelda.yamldoc.finding import Edit, edited

BY_A_MODEL = "Drafted by a model"
_MOST_TOKENS = 100_000


def setup_to_draft(project: Project, unsaved: Mapping[str, str]) -> SetUp:
    folder = project.root.resolve()
    root = repository_root(folder)
    return read_setup(Repository(root), "/".join(folder.relative_to(root).parts), unsaved)


def expectations_in(project: Project, document: Document) -> list[Expectation]:
    """Reads a project file that may be unsaved, and refuses one with errors."""
    for finding in validate(document, PROJECT.model, PROJECT.validation_code):
        if finding.severity == "error":
            message = f"{project.file.name} has an error: {finding.message}"
            raise ZeldaError(finding.code, message, "Mend it, then draft again.")
    node = document.get("expect")
    return [Expectation.model_validate(one) for one in (node and node.value) or ()]


def edit_adding(project: Project, document: Document, new: Sequence[Draft], comment: str) -> Edit:
    expectations = [draft.expectation for draft in new]
    if edit := addition(document, expectations, comment):
        return edit
    raise ZeldaError(
        Code.CONFIG_VALIDATION_FAILED,
        f"The drafts cannot be added to {project.file.name} without changing what it says",
        f"Add them under `expect` yourself:\n{as_yaml(expectations)}",
    )


def write(project: Project, new: Sequence[Draft], comment: str = "") -> None:
    """Reads the file anew, because it may have been edited while a model was at work."""
    document = load_document(project.file, PROJECT.parse_code)
    text = edited(document.text, [edit_adding(project, document, new, comment)])
    mark = codecs.BOM_UTF8 if project.file.read_bytes().startswith(codecs.BOM_UTF8) else b""
    file = project.file.resolve()
    mode = file.stat().st_mode
    write_atomically(file, mark + text.encode())
    file.chmod(mode)


class Drafter:
    """Drafts for the whole set-up, or `only` for one line."""

    def __init__(
        self,
        project: Project,
        setup: SetUp,
        written: Sequence[Expectation],
        only: Place | None = None,
    ) -> None:
        self._project, self._setup = project, setup
        self._agent, self._model = project_judge(project.config)
        self.by_rule = by_rule(setup, written, only)
        known = [*written, *(draft.expectation for draft in self.by_rule)]
        self._taken = [one.name for one in known]
        self.rest = open_lines(setup, known, only)
        """Only a model could draft for these lines."""

    def offer(self) -> str:
        """Words the question that comes before `by_model`. Raises if no model can be asked."""
        tokens = estimate_tokens(by_model.INSTRUCTIONS + self._question)
        if tokens > _MOST_TOKENS:
            raise ZeldaError(
                Code.INVALID_ARGUMENT,
                f"The instructions are too long for one question: about {tokens:,} tokens",
                "Draft for single lines, with the editor's quick fix.",
            )
        files = list(dict.fromkeys(self._setup.scope.relative(file) for file, _ in self.rest))
        model, endpoint = self._model, self._credentials.judge.endpoint
        return (
            f"Ask {model} to draft for {counted(len(self.rest), 'line')} that no rule fits?\n"
            f"That sends {listed(files)} to {endpoint}, about {tokens:,} tokens, at your cost."
        )

    async def by_model(self, dialogue: Dialogue, execute: Executor) -> tuple[ModelDrafts, str]:
        """Also returns what the answer cost, in words."""
        for question in about_endpoints(self._credentials, self._agent):
            await require_consent(question, self._project.root, dialogue)
        asked = {
            "instructions": by_model.INSTRUCTIONS,
            "text": self._question,
            "schema": by_model.SCHEMA,
            "variables": self._agent.variables_of(self._setup),
        }
        argv = [sys.executable, "-P", "-m", "zelda.worker.question", str(self._project.root)]
        done = await execute(Command(argv, stdin=json.dumps(asked).encode()))
        if not done.ok:
            raise _failed("".join(done.stderr.strip().splitlines()[-1:]))
        said = json.loads(done.stdout)
        if error := said.get("error"):
            if (code := Code(error["code"])) == Code.JUDGE_API_FAILED:
                raise _failed(error["message"].removeprefix("The judge failed: "))
            raise ZeldaError(code, error["message"], error["userMessage"])
        if not isinstance(drafts := (said["answer"] or {}).get("drafts"), list):
            raise _failed("it gave no answer in the form that was asked for")
        cost = figures.cost(said["costUsd"], False, said["costUnknown"])
        return by_model.checked(drafts, self._setup, self.rest, self._taken), cost

    @cached_property
    def _question(self) -> str:
        return by_model.question(self._setup, self.rest)

    @cached_property
    def _credentials(self) -> Credentials:
        config, variables = self._project.config, self._agent.variables_of(self._setup)
        dotenv = read_dotenv(self._project.root)
        return self._agent.find_credentials(
            os.environ, dotenv, config.gateway_url, self._model, variables
        )


def outcome(found: ModelDrafts, cost: str) -> str:
    said = f"The model drafted {counted(len(found.drafts), 'expectation')} ({cost})."
    if judged := [one.expectation.name for one in found.drafts if one.expectation.judge]:
        said += f" The judge is paid in every evaluation for {listed(judged)}."
    return said


def _failed(cause: str) -> ZeldaError:
    remedy = "Check judgeModel and gatewayUrl, then draft again."
    return ZeldaError(Code.JUDGE_API_FAILED, f"The model could not draft: {cause}", remedy)
