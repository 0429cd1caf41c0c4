#!/bin/sh
# Makes the repository of docs/tutorial.md in ./shop, and the scripted model's answers beside it.
set -eu
mkdir shop
cp "$(dirname "$0")/shop-script.yaml" .
cd shop
git init -q -b main
git config user.name "Shop"
git config user.email shop@example.com

# Fixed dates give every reader the commit ids that the tutorial shows.
commit() {
    git add -A
    GIT_AUTHOR_DATE="$1T12:00:00Z" GIT_COMMITTER_DATE="$1T12:00:00Z" git commit -qm "$2"
}

mkdir shop tests
touch shop/__init__.py tests/__init__.py
echo __pycache__/ > .gitignore
cat > CLAUDE.md <<'END'
# Shop

## Finding your way
Prices are worked out in `shop/cart.py`.

## Tests
Run `make test` before you finish.
END
printf 'test:\n\tpython3 -m unittest\n' > Makefile
cat > shop/cart.py <<'END'
DISCOUNTS = {"TEN": 10, "HALF": 50}


def total(prices, code=""):
    percent = DISCOUNTS.get(code, 0)
    return sum(prices) - percent
END
commit 2026-01-05 "Add the cart"

git mv shop/cart.py shop/basket.py
cat > tests/test_basket.py <<'END'
import unittest

from shop.basket import total


class TotalTest(unittest.TestCase):
    def test_prices_add_up(self):
        self.assertEqual(total([250, 750]), 1000)
END
commit 2026-01-12 "Rename the cart to basket"

sed 's|sum(prices) - percent|sum(prices) * (100 - percent) // 100|' shop/basket.py > fixed
mv fixed shop/basket.py
cat >> tests/test_basket.py <<'END'

    def test_a_discount_is_a_percentage(self):
        self.assertEqual(total([2000], "TEN"), 1800)
END
commit 2026-01-19 "Fix discount codes

The code TEN takes ten cents off the total. It should take off ten percent."
