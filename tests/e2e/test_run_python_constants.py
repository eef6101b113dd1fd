"""Lines that run at import count for the tests that read what they assign."""

import sys

from runs import covered_lines, lines, write_files

COMMAND = ["--reruns=0", "--", sys.executable, "-B", "-m", "unittest"]
PROJECT = {
    "shop/__init__.py": "from .rates import TAX",
    "shop/rates.py": """
        PERCENT = 100
        TAX = (
            25 / PERCENT
        )
        LOW, HIGH = 1, 9
        unit = "unread"
        """,
    "shop/prices.py": '''
        from shop import TAX
        from . import rates
        CURRENCY: str = "EUR"

        class Item:
            size = 1
            def weight(self):
                return self.size

        class Box(Item):
            def volume(self):
                return self.size ** 3

        class Bag:
            size = 2

        def gross(net):
            return net * (1 + TAX)

        def label(unit):
            return f"{CURRENCY} per {unit}"

        def cap(n, most=rates.HIGH):
            """Not above TAX."""
            return min(n, most)  # CURRENCY

        def plain():
            return dict(TAX="CURRENCY")
        ''',
    "test_it.py": """
        import unittest
        from shop.prices import *

        class T(unittest.TestCase):
            def test_gross(self): self.assertEqual(gross(100), 120)
            def test_label(self): label("kg")
            def test_cap(self): cap(1)
            def test_plain(self): plain()
            def test_volume(self): Box().volume()
        """,
}


def test_a_test_is_credited_with_the_constants_that_it_reads(faultline, tmp_path):
    write_files(tmp_path, PROJECT)
    ranking = faultline.csv("run", "--method=ochiai", *COMMAND)
    assert {row["element"]: row["rank"] for row in ranking}["shop/rates.py:2"] == "1"
    assert covered_lines(faultline) == {
        "test_it.T.test_gross": lines("shop/prices.py", 18) | lines("shop/rates.py", 1, 2),
        "test_it.T.test_label": lines("shop/prices.py", 3, 21),
        "test_it.T.test_cap": lines("shop/prices.py", 25) | lines("shop/rates.py", 5),
        "test_it.T.test_plain": lines("shop/prices.py", 28),
        "test_it.T.test_volume": lines("shop/prices.py", 6, 12),
    }

    rates = tmp_path / "shop/rates.py"
    rates.write_text(rates.read_text().replace("25", "20"))
    done = faultline("run", "--affected")
    assert "Running all tests" in done.stderr and "All tests pass" in done.stdout
