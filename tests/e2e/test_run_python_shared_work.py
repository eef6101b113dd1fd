"""Lines that run once, at import or to fill a cache, count for each test that uses their result."""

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
        "test_it.T.test_cap": lines("shop/prices.py", 23, 25) | lines("shop/rates.py", 5),
        "test_it.T.test_plain": lines("shop/prices.py", 28),
        "test_it.T.test_volume": lines("shop/prices.py", 6, 12),
    }

    rates = tmp_path / "shop/rates.py"
    rates.write_text(rates.read_text().replace("25", "20"))
    done = faultline("run", "--affected")
    assert "Running all tests" in done.stderr and "All tests pass" in done.stdout


ONCE = {
    "work.py": """
        import dataclasses, functools
        _table = None
        _squares = {}
        LIMIT = 5

        def load(zone):
            return 300 if zone else 0

        @functools.cache
        def tariff():
            return load(1)

        def price():
            return tariff()

        def table():
            global _table
            if _table is None:
                _table = [load(0)]
            return _table

        def square(n):
            if n not in _squares:
                _squares[n] = n * n
            return _squares[n]

        def build():
            return [1]
        BUILT = build()

        def retry(times):
            return lambda function: function

        @retry(3)
        def fetch(
            url=None,
            seconds=10,
        ):
            return BUILT

        @dataclasses.dataclass
        class Point:
            x: int = 1

        class Meta(type):
            def __init__(cls, *parts):
                cls.size = len(parts)

        class Model(metaclass=Meta): pass

        class Shelf(Model):
            width = max(1, 2)
        """,
    "test_it.py": """
        import unittest, work

        class T(unittest.TestCase):
            def test_a_fill(self): work.price(), work.table(), work.square(2), work.build()
            def test_price(self): work.price()
            def test_tariff(self): work.tariff()
            def test_table(self): work.table()
            def test_square(self): work.square(2)
            def test_fetch(self): work.fetch()
            def test_point(self): work.Point()
            def test_shelf(self): work.Shelf()
            def test_limit(self): assert work.LIMIT == 6
            def test_load(self): work.load(0)
        """,
}


def test_caches_decorators_and_defaults_count_for_each_user(faultline, tmp_path):
    write_files(tmp_path, ONCE)
    faultline("run", "--budget=0", *COMMAND)
    expected = {
        "a_fill": (2, 3, 7, 9, 11, 14, 18, 19, 20, 23, 24, 25, 28),
        "price": (7, 9, 11, 14),
        "tariff": (7, 9, 11),
        "table": (2, 7, 18, 19, 20),
        "square": (3, 23, 24, 25),
        "fetch": (28, 29, 32, 34, 37, 39),
        "point": (41, 43),
        "shelf": (52,),
        "limit": (4,),
        "load": (7,),
    }
    assert covered_lines(faultline) == {
        f"test_it.T.test_{name}": lines("work.py", *numbers) for name, numbers in expected.items()
    }
