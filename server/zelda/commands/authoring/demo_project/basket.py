"""A shopping basket. Prices are whole cents."""

DISCOUNTS = {"TEN": 10, "HALF": 50}


def total(prices: list[int], code: str = "") -> int:
    percent = DISCOUNTS.get(code, 0)
    return sum(prices) - percent
