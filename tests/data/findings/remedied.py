"""The code of hazards.py after its remedies, then code that only looks hard. None has a finding."""

import logging
import os
import random
import sqlite3
import time
from dataclasses import dataclass, field
from datetime import datetime

import requests

log = logging.getLogger(__name__)
CODES = {"a": 1}
CODES["b"] = 2


def tax(net, now=None, draw=random.random):
    now = now or datetime.now()
    return 1 if now.day == 1 or draw() > 0.5 else net


def limit(settings=None):
    if settings is None:
        settings = os.environ
    return 1 if settings.get("DEBUG") else CODES["a"]


def names(folder, stream):
    return [line for line in stream if os.path.exists(os.path.join(folder, line))]


def shadowed(time, random):
    return time.time() > random.random()


def timed(n):
    start = time.monotonic()
    result = n if n > 0 else 0
    log.debug("took %s", time.monotonic() - start)
    return result


class Reminder:
    def __init__(self, session=None):
        self.session = session if session is not None else requests.Session()

    def remind(self):
        return 1 if self.session.post("mail").ok else 2


@dataclass
class Order:
    made: datetime = field(default_factory=lambda: datetime.now())
    items: list = field(default_factory=list)

    def add(self, item):
        if item:
            self.items.append(item)


class Scratch:
    def __init__(self):
        self.link = sqlite3.connect(":memory:")
        self.random = random.Random(7)

    def wins(self):
        return self.random.random() > 0.5


def main():
    Reminder(requests.Session()).remind()
    limit(os.environ)


if __name__ == "__main__":
    main()


class Options:
    loud = False
    extra = None

    def note(self, other):
        other.loud = True
        self.extra["seen"] = self.loud


def shout(options: Options):
    options.loud = True


def unpack(**options):
    from scratch import new_folder

    link = options.pop("link") if "link" in options else sqlite3.connect("shop.db")
    return link if os.listdir(new_folder()) else None
