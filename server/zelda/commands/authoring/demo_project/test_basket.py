import unittest

from basket import total


class TotalTest(unittest.TestCase):
    def test_prices_add_up(self):
        self.assertEqual(total([250, 750]), 1000)

    def test_an_unknown_code_changes_nothing(self):
        self.assertEqual(total([1000], "FREE"), 1000)

    def test_a_code_takes_its_percentage_off(self):
        self.assertEqual(total([2000], "TEN"), 1800)
