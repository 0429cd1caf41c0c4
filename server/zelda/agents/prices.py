"""Looks up list prices in the table that genai-prices brings along. It never uses the network.

The library takes half a second to import, so it is loaded only when a price is wanted.
"""

import re
from dataclasses import astuple, dataclass

# Some models charge more for one long request, but a session's tokens add up over many short ones.
_PARTS = 50


@dataclass(frozen=True)
class Tokens:
    """Counts the tokens of a session. `fresh_input` leaves out what the cache read or wrote."""

    fresh_input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0


def list_price(model: str, tokens: Tokens) -> float | None:
    """Returns US dollars for a whole session, or None for a model whose price is unknown."""
    price = request_price(model, Tokens(*(count // _PARTS for count in astuple(tokens))))
    return price and price * _PARTS


def request_price(model: str, tokens: Tokens) -> float | None:
    """Returns US dollars for one request, or None for a model whose price is unknown."""
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=tokens.fresh_input + tokens.cache_read + tokens.cache_write,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
        output_tokens=tokens.output,
    )
    try:
        price = genai_prices.calc_price(usage, model).total_price
    except LookupError:
        return None
    return float(price) or None  # The table lists some models without a price.


def newest_model(provider: str, family: str) -> str | None:
    """Returns the listed model that is named `family` and then the highest version."""
    from genai_prices.data_snapshot import get_snapshot

    versions = {
        model.id: [int(number) for number in found[1].split("-")]
        for listed in get_snapshot().providers
        if listed.id == provider
        for model in listed.models
        if (found := re.fullmatch(rf"{re.escape(family)}-(\d+(?:-\d+)?)", model.id))
    }
    return max(versions, key=versions.__getitem__, default=None)
