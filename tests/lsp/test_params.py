import pytest

from zelda.errors import Code, ZeldaError
from zelda.lsp.requests.params import parse
from zelda.lsp.requests.routes import COMMANDS, REQUESTS

URI = {"uri": "file:///project"}
RELEASED = {
    "suites": ["a"],
    "trials": 2,
    "against": "HEAD",
    "ablate": None,
    "confirm": True,
    "backend": "local",
    "runId": "latest",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_takes_all_the_released_keys_and_keeps_its_own(name):
    params = parse(COMMANDS[name].load().params, [URI | RELEASED]).as_json()
    assert params == {key: (URI | RELEASED).get(key) for key in params}


@pytest.mark.parametrize(
    ("route", "arguments", "cause"),
    [
        (COMMANDS["run"], [URI | {"budget": 1}], "budget"),
        (COMMANDS["run"], [URI | {"trials": "2"}], "trials"),
        (COMMANDS["run"], [URI, URI], "2 arguments"),
        (COMMANDS["run"], ["text"], "argument"),
        (COMMANDS["getRun"], [URI], "runId"),
        (REQUESTS["apply"], [URI], "id"),
        (REQUESTS["document"], [URI | {"id": "a", "kind": "text"}], "kind"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(route, arguments, cause):
    with pytest.raises(ZeldaError, match=cause) as refused:
        parse(route.load().params, arguments)
    assert refused.value.code == Code.INVALID_ARGUMENT
