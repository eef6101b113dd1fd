import unittest

from durations import busy, describe, merge, parse

CASES = [
    (parse, "", 0),
    (parse, "5s", 5),
    (parse, "2 minutes", 120),
    (parse, "1h 30m", 5400),
    (parse, "-3 days", -259200),
    (parse, "1.5h", 5400),
    (parse, "2.5 m", 150),
    (parse, "0.25 hours", 900),
    (parse, "1 Hour", 3600),
    (parse, "1 day 1 second", 86401),
    (describe, 0, "no time"),
    (describe, 1, "1 second"),
    (describe, 120, "2 minutes"),
    (describe, 45, "45 seconds"),
    (describe, 3660, "1 hour and 1 minute"),
    (describe, 3905, "1 hour, 5 minutes and 5 seconds"),
    (describe, -1, "1 second ago"),
    (describe, -300, "5 minutes ago"),
    (describe, 86407, "1 day and 7 seconds"),
    (merge, [], []),
    (merge, [(1, 2)], [(1, 2)]),
    (merge, [(5, 6), (1, 2)], [(1, 2), (5, 6)]),
    (merge, [(1, 3), (2, 5)], [(1, 5)]),
    (merge, [(1, 2), (2, 3)], [(1, 3)]),
    (merge, [(1, 9), (2, 3)], [(1, 9)]),
    (busy, [(0, 30), (20, 60)], "1 minute"),
    (busy, [(0, 10), (50, 55)], "15 seconds"),
]


class Durations(unittest.TestCase):
    pass


def add(number, function, given, expected):
    setattr(Durations, f"test_{number}", lambda self: self.assertEqual(function(given), expected))


for number, case in enumerate(CASES):
    add(number, *case)
