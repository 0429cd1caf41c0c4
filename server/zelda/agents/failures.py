"""Words the failures of an endpoint that are the same for every agent."""

from zelda.agents.credentials import Access
from zelda.agents.stopwatch import Overrun
from zelda.errors import Code, ZeldaError
from zelda.records.transcript import Ending


def refused(access: Access, status: int) -> ZeldaError:
    return ZeldaError(
        Code.API_KEY_REFUSED,
        f"{access.endpoint} refused the key (HTTP {status})",
        f"Check {access.source}: it must be valid, and meant for this endpoint.",
    )


def forbidden(access: Access, cause: str) -> ZeldaError:
    return ZeldaError(
        Code.API_FORBIDDEN,
        f"{access.endpoint} forbade a request: {cause}",
        "Check what the key may use, and the gateway's rules. `zelda resume` tries again.",
    )


def out_of_money(access: Access, cause: str) -> ZeldaError:
    return ZeldaError(
        Code.SPEND_LIMIT_REACHED,
        f"{access.endpoint} will not serve this account any more: {cause}",
        "Add credit or raise the spend limit, then go on with `zelda resume`.",
    )


def unavailable(access: Access, cause: str) -> ZeldaError:
    return ZeldaError(
        Code.API_UNAVAILABLE,
        f"{access.endpoint} kept failing: {cause}",
        "A rate limit or an outage is not the agent's failure. `zelda resume` tries again.",
    )


def out_of_time(overrun: Overrun, access: Access, retrying: str | None, answered: bool) -> Ending:
    """Returns the ending if the agent itself used up its time, and raises otherwise."""
    if overrun == "slept":
        raise ZeldaError(
            Code.MACHINE_SLEPT,
            "This machine slept or stood still, and the session passed its time limit",
            "That is not the agent's failure. Keep the machine awake, then `zelda resume`.",
        )
    if retrying or not answered:
        raise unavailable(access, retrying or "it never answered")
    if overrun == "stalled":
        raise unavailable(access, "its reply stalled past the time limit")
    return "timeout"
