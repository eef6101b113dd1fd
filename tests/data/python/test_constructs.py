import unittest

from constructs import *


class Constructs(unittest.TestCase):
    def test_loops_none(self): assert loops(0) == 0
    def test_loops_many(self): assert loops(7) == -40
    def test_both(self): assert expressions(1, -2) == -2
    def test_one(self): assert expressions(0, 2) == "none"
    def test_no_rows(self): assert comprehensions([]) == ([], 0)
    def test_rows(self): assert comprehensions([[], [1]]) == ([2], 2)
    def test_raises(self): assert handlers(0) == None
    def test_divides(self): assert handlers(1) == 1
    def test_suppressed(self): assert managers(True) == True
    def test_plain(self): assert managers(False) == None
    def test_sends(self): assert drive(1) == 1
    def test_delegates(self): assert drive(0) == "a"
    def test_awaits(self): assert asyncio.run(coroutine(True)) == 1
    def test_returns(self): assert asyncio.run(coroutine(False)) == False
    def test_method(self): assert classes(2) == 2
    def test_body(self): assert classes(0) == 1
    def test_long(self): assert long(0) == 2
