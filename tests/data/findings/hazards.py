"""A comment with an arrow gives the finding on its line, after the number of branches that the remedy frees."""

import os
import random
import sqlite3
import subprocess
from datetime import datetime
from pathlib import Path
from time import sleep as nap

import requests

DEBUG = os.environ.get("DEBUG")  # => 0 depends on the environment through os.environ on import
SEEN = {}
issued = 0
session = requests.Session()


def tax(net):
    if net < 0:
        return 0
    if datetime.now().day == 1:  # => 4 reads the clock through datetime.now()
        return 0
    return 1 if random.random() > 0.5 else 2  # => 2 draws a random value through random.random()


def limit():
    return 1 if DEBUG else 9  # => 2 uses 'DEBUG', which depends on the environment (hazards.py:13)


def issue():
    global issued
    issued += 1  # => 2 uses 'issued', global state that tests share
    return issued > 3


def visit(name):
    if name in SEEN:  # => 2 uses 'SEEN', global state that tests share
        return
    SEEN[name] = True


def is_up(url):
    return session.get(url).ok  # => 1 uses the shared object 'session', and uses the network with it


def names():
    text = (Path("/etc") / "names").read_text()  # => 4 uses the real file system through Path.read_text()
    return [line for line in text.split() if line]


def retry(times):
    def once():
        return subprocess.run("make").returncode  # => 3 runs another program through subprocess.run() in retry.once()

    while times and once():
        nap(1)  # => 0 waits for real time to pass through sleep()


class Wire:
    def send(self, text):
        reply = requests.post("mail", text)  # => 2 uses the network through requests.post() in send()
        return reply.status_code == 200


class Reminder:
    def __init__(self):
        self.post = Wire()  # => 2 builds its own collaborator with Wire() in its constructor, whose send() uses the network (hazards.py:62)

    def remind(self, days):
        if days < 3:
            return 0
        return 1 if self.post.send("pay") else 2


class Orders:
    made = []

    def __init__(self):
        self.link = sqlite3.connect("shop.db")  # => 4 connects to a database through sqlite3.connect() in its constructor

    def sign(self, n):
        return -1 if n < 0 else 1

    def note(self):
        self.made.append(self)  # => 1 uses 'made' in note(), global state that tests share


def is_due(force):
    if force or os.getenv("DUE"):  # => 2 depends on the environment through os.getenv()
        return 1
    return 0
