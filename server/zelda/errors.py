"""Defines the one error that Zelda shows to people. docs/reference/errors.md has its codes."""

from enum import StrEnum, auto


class Code(StrEnum):
    """Names what went wrong. Scripts rely on these codes, so add new ones but never rename one."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name

    CONFIG_NOT_FOUND = auto()
    CONFIG_PARSE_FAILED = auto()
    CONFIG_TOO_LARGE = auto()
    CONFIG_VALIDATION_FAILED = auto()
    NO_SUITES = auto()
    SUITE_NOT_FOUND = auto()
    SUITE_PARSE_FAILED = auto()
    SUITE_VALIDATION_FAILED = auto()
    TEST_DIR_NOT_FOUND = auto()
    UNKNOWN_KEY = auto()
    FILE_SHADOWED = auto()
    SUITE_MISNAMED = auto()
    TEXT_MISREAD = auto()
    METRIC_OFF = auto()
    NOTHING_TO_MEASURE = auto()
    TASK_SIZE_IGNORED = auto()
    SETUP_COMMAND_MISSING = auto()
    VARIABLE_WITHHELD = auto()
    MCP_SERVER_UNKNOWN = auto()
    INSTRUCTION_NOT_FOUND = auto()
    EXPECTATION_NAME_UNKNOWN = auto()
    REQUIRE_CONTAINER_IGNORED = auto()
    TASK_NOT_FOUND = auto()
    TOO_MANY_FINDINGS = auto()
    RUN_FILE_INVALID = auto()
    SCRIPT_INVALID = auto()
    HIDDEN_TESTS_NOT_FOUND = auto()
    SETUP_FILE_INVALID = auto()
    SETUPS_IDENTICAL = auto()
    PIECE_NOT_FOUND = auto()
    PATH_NOT_FOUND = auto()
    SCRIPT_NOT_FOUND = auto()
    IMPORT_NOT_LOADED = auto()
    SETTINGS_DROPPED = auto()
    MCP_SERVER_DROPPED = auto()
    HOOK_CANNOT_RUN = auto()
    NEVER_LOADED = auto()
    ONE_AGENT_ONLY = auto()
    PATHS_MATCH_NOTHING = auto()
    NOTHING_LEADS_HERE = auto()

    AGENT_NOT_INSTALLED = auto()
    AGENT_VERSION_UNAVAILABLE = auto()
    AGENTBOX_NOT_FOUND = auto()
    AGENTBOX_PATH_INVALID = auto()
    CONTAINER_START_FAILED = auto()
    CONTAINER_EXEC_FAILED = auto()
    DEVCONTAINER_CLI_NOT_FOUND = auto()
    DEVCONTAINER_NOT_FOUND = auto()
    DEVCONTAINER_INVALID = auto()
    RUNTIME_UNAVAILABLE = auto()
    GIT_NOT_FOUND = auto()
    GIT_FAILED = auto()
    CLONE_FAILED = auto()
    REF_NOT_FOUND = auto()
    COMMIT_WITHOUT_PARENT = auto()
    COMMIT_WITHOUT_CODE = auto()
    COMMIT_WITHOUT_TESTS = auto()
    SUITE_EXISTS = auto()
    DRAFT_INCOMPLETE = auto()
    PROMPT_INCOMPLETE = auto()
    PROMPT_QUOTES_FIX = auto()

    API_KEY_MISSING = auto()
    API_KEY_REFUSED = auto()
    API_FORBIDDEN = auto()
    SPEND_LIMIT_REACHED = auto()
    PRICE_UNKNOWN = auto()
    API_UNREACHABLE = auto()
    CERTIFICATE_UNTRUSTED = auto()
    API_UNAVAILABLE = auto()
    SETUP_COMMAND_FAILED = auto()
    MCP_SERVER_FAILED = auto()
    PLUGIN_FAILED = auto()
    EXECUTION_SESSION_FAILED = auto()
    JUDGE_API_FAILED = auto()
    WORKER_DIED = auto()
    MACHINE_SLEPT = auto()
    RUN_IN_PROGRESS = auto()

    CLUSTER_NOT_INSTALLED = auto()
    CLUSTER_EMPTY = auto()
    SCHEDULER_UNREACHABLE = auto()
    VERSION_MISMATCH = auto()
    WORKER_LOST = auto()

    WORKSPACE_NOT_FOUND = auto()
    WORKSPACE_BUSY = auto()
    CLEAN_FAILED = auto()

    ID_NOT_FOUND = auto()
    ID_AMBIGUOUS = auto()
    ID_INVALID = auto()
    RESULT_DAMAGED = auto()
    RESULTS_MOVED = auto()
    RESULTS_UNWRITABLE = auto()
    SNAPSHOT_MISSING = auto()
    NOTHING_TO_GRADE = auto()
    NOT_COMPARABLE = auto()
    APPLY_FAILED = auto()

    DECLINED = auto()
    WORKSPACE_UNTRUSTED = auto()
    INVALID_ARGUMENT = auto()
    FILE_ACCESS_FAILED = auto()
    INTERNAL_ERROR = auto()


class ZeldaError(Exception):
    """Tells a person what happened, in `message`, and what to do about it, in `user_message`."""

    def __init__(self, code: Code, message: str, user_message: str) -> None:
        super().__init__(code, message, user_message)
        self.code = code
        self.message = message
        self.user_message = user_message

    def __str__(self) -> str:
        return self.message

    def as_json(self) -> dict[str, str]:
        return {"code": self.code.value, "message": self.message, "userMessage": self.user_message}


def explain(error: Exception) -> ZeldaError:
    """Turns any exception that reaches the program's edge into an error with a remedy."""
    if isinstance(error, ExceptionGroup):
        return explain(error.exceptions[0])
    if isinstance(error, ZeldaError):
        return error
    if isinstance(error, OSError) and error.strerror:
        place = f": {error.filename}" if error.filename else ""
        return ZeldaError(
            Code.FILE_ACCESS_FAILED,
            f"{error.strerror}{place}",
            "Check the path, its permissions and the free disk space, then try again.",
        )
    return ZeldaError(
        Code.INTERNAL_ERROR,
        f"{type(error).__name__}: {error}",
        "This is a fault in Zelda. Please report it; ZELDA_DEBUG=1 prints the traceback.",
    )
