"""A docstring is no code."""

import json  # => stock.<module>: CSLOC=2 CSNOST=2 CSNOSA=1 CSNOTK= PKLOC=

LIMIT = 7 // 2


def grade(score, *rest, strict=False):
    """Nor is this.

    # => stock.grade(score, rest, strict): LOC=7 NOST=6 CC=4 CCS=5 NESTING=1 NOP=3 PATH=4
    """
    # a comment
    if score > 9 and not strict:
        return "a"
    elif score > 5:
        return "b"
    else:
        return "c" if rest else "d"


class Shelf:  # => stock.Shelf: CSNOM=4 CSNOCON=1 CSNOSM=1 CSNOPM=1 CSNOIA=1 CSNOSA=1 CSCC=12 CSDEPENDS=1 CSNOC=1
    kinds = ()

    def __init__(self, items):  # => stock.Shelf.__init__(items): LOC=2 NOP=1 CC=1
        self.items = items

    @staticmethod
    def load(text):  # => stock.Shelf.load(text): CC=3 NESTING=1
        try:
            return json.loads(text)
        except ValueError:
            return []
        except (KeyError, OSError):
            raise

    async def heavy(self):  # => stock.Shelf.heavy(): CC=4 NESTING=2
        while self.items:
            yield [grade(item) for item in self.items if item]

    def _name(self, item):  # => stock.Shelf._name(item): CC=4 CCM=3
        match item:
            case 1 | 2:
                return "few"
            case [first, *_] if first:
                return "list"
            case _:
                return "many"


class Crate(Shelf):  # => stock.Crate: CSDIT=1 CSLOC=2
    pass
