"""Finds what makes Claude Code drop a settings file, or one of its permission rules."""

import re
from collections.abc import Iterator

from zelda.agents.claude_code.validation.shapes import (
    STRINGS,
    Either,
    ListOf,
    Mismatch,
    Object,
    OneOf,
    Shape,
    mismatches,
)
from zelda.errors import Code
from zelda.yamldoc.finding import Finding
from zelda.yamldoc.jsonc import JsonNode

DROPS_THE_FILE = "ignores this whole file, with its hooks and permissions"

_STRING_KEYS = """
    $schema apiKeyHelper customHeadersHelper proxyAuthHelper awsCredentialExport awsAuthRefresh
    gcpAuthRefresh processWrapper attributionProject model prUrlTemplate otelHeadersHelper
    outputStyle language advisorModel agent minimumVersion requiredMinimumVersion
    requiredMaximumVersion downloadsMirrorUrl plansDirectory timeZone timeFormat
    autoMemoryDirectory claudeMd pluginTrustMessage
"""
_BOOLEAN_KEYS = """
    respectGitignore wslInheritsWindowsSettings includeCoAuthoredBy includeGitInstructions
    disableAllHooks disableReplyCheck workflowKeywordTriggerEnabled bashEditDiffEnabled
    respondToBashCommands allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp
    allowNestedModelAccessUnderForceLogin forceRemoteSettingsRefresh spinnerTipsEnabled
    syntaxHighlightingDisabled terminalTitleFromRename alwaysThinkingEnabled fastMode
    promptSuggestionEnabled emojiCompletionEnabled showClearContextOnPlanAccept
    prefersReducedMotion autoMemoryEnabled autoDreamEnabled showThinkingSummaries verbose
    autoCompactEnabled precomputeCompactionEnabled idleCompaction switchModelsOnFlag
    autoScrollEnabled wheelScrollAccelerationEnabled showTurnDuration showMessageTimestamps
    terminalProgressBarEnabled todoFeatureEnabled inputNeededNotifEnabled agentPushNotifEnabled
    voiceEnabled
"""
_BOOLEAN_OR_NULL_KEYS = """
    syncClaudeAiSkills syncClaudeAiPlugins enforceAvailableModels enableAllProjectMcpServers
    disableClaudeAiConnectors disableBundledSkills disableAgentView disableRemoteControl
    disableWorkflows disableArtifact enableArtifact enableWorkflows disableSkillShellExecution
    disableWindowsBashCommandSplit allowManagedHooksOnly allowManagedPermissionRulesOnly
    allowManagedMcpServersOnly disableCommandPluginSources disableSideloadFlags
    skipWebFetchPreflight fastModePerSessionOptIn channelsEnabled
    skipDangerousModePermissionPrompt autoContinueAtUsageLimit fileCheckpointingEnabled
    remoteControlAtStartup isolatePeerMachines autoUploadSessions skipAutoPermissionPrompt
    useAutoModeDuringPlan
"""
_NUMBER_KEYS = """
    cleanupPeriodDays desktopSessionCleanupPeriodDays skillListingMaxDescChars
    skillListingBudgetFraction feedbackSurveyRate
"""
_LIST_KEYS = """
    fallbackModel availableModels allowedHttpHookUrls httpHookAllowedEnvVars
    pluginSuggestionMarketplaces companyAnnouncements claudeMdExcludes
"""
_OBJECT_KEYS = "env pluginConfigs remote voice autoMode"
_MODES = ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan")
_DISABLE = Either((OneOf(("disable",)), "null"))
_SWITCH = Either(("boolean", "null"))
_COMMAND = Object(
    {"type": OneOf(("command",)), "command": "string", "padding": "number"}, ("type", "command")
)
# An item that is no string costs only itself.
_RULES = ListOf("anything")


def _all(keys: str, shape: Shape) -> dict[str, Shape]:
    return dict.fromkeys(keys.split(), shape)


# A key that is not here is either unknown to Claude Code, or one whose wrong value it passes over.
SETTINGS = Object(
    _all(_STRING_KEYS, "string")
    | _all(_BOOLEAN_KEYS, "boolean")
    | _all(_BOOLEAN_OR_NULL_KEYS, _SWITCH)
    | _all(_NUMBER_KEYS, "number")
    | _all(_LIST_KEYS, STRINGS)
    | _all(_OBJECT_KEYS, Object())
    | _all("enabledMcpjsonServers disabledMcpjsonServers", Either((STRINGS, "string")))
    | _all("statusLine fileSuggestion", _COMMAND)
    | {
        "permissions": Object(
            _all("allow deny ask", _RULES)
            | {
                "defaultMode": OneOf(_MODES),
                "disableBypassPermissionsMode": _DISABLE,
                "additionalDirectories": STRINGS,
            }
        ),
        "sandbox": Object(
            _all("enabled autoAllowBashIfSandboxed allowUnsandboxedCommands", _SWITCH)
            | {"excludedCommands": STRINGS, "network": Object({"allowedDomains": STRINGS})}
        ),
        "attribution": Either((Object({"commit": "string", "pr": "string"}), "boolean")),
        "enabledPlugins": Object(others=Either(("boolean", STRINGS, Object()))),
        "modelOverrides": Object(others="string"),
        "skillOverrides": Object(others=OneOf(("on", "name-only", "user-invocable-only", "off"))),
        "worktree": Object(_all("symlinkDirectories sparsePaths", STRINGS)),
        "spinnerVerbs": Object(
            {"mode": OneOf(("append", "replace")), "verbs": STRINGS}, ("mode", "verbs")
        ),
        "autoUpdatesChannel": OneOf(("latest", "stable", "rc")),
        "defaultShell": OneOf(("bash", "powershell")),
        "defaultView": OneOf(("chat", "transcript")),
        "tui": OneOf(("default", "fullscreen")),
        "disableAutoMode": _DISABLE,
    }
)


def settings_findings(root: JsonNode) -> Iterator[Finding]:
    for mismatch in mismatches(root, SETTINGS, ()):
        yield mismatch.finding(Code.SETTINGS_DROPPED, DROPS_THE_FILE, "Correct it, or remove it.")
    permissions = root.children.get("permissions")
    for name in ("allow", "deny", "ask"):
        rules = permissions and permissions.children.get(name)
        if rules and isinstance(rules.value, list):
            for index, rule in rules.children.items():
                if problem := _rule_problem(rule.value):
                    yield Mismatch(("permissions", name, index), rule, problem).finding(
                        Code.SETTINGS_DROPPED,
                        "skips this rule",
                        "A rule is a tool's name, or one with a pattern, as in Bash(git push *).",
                    )


def _rule_problem(rule: object) -> str | None:
    if not isinstance(rule, str) or not rule.strip():
        return "is no rule"
    tool, bracket, rest = rule.partition("(")
    if bracket and not rest.rstrip().endswith(")"):
        return "does not end with its closing parenthesis"
    if rest == ")":
        return "has empty parentheses"
    if re.fullmatch(r"[a-z][^_]*", tool):
        return "names its tool in lower case"
    return None
