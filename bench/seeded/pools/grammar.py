r"""Makes varied test inputs from a grammar.

A line of a grammar is `Name: first | second | ...`. Earlier choices are likelier; the first must lead to an
end. In a choice, `<Name>` is a rule, `<Name*3>` is it one to three times, `<Name:> >` is it with "> " after
each line break, and `<1..9>` is a number. `\n`, `\r`, `\t` and `\x41` are bytes, and `\0` is nothing.

Each input may use only a few choices of each rule. So it has few features, and inputs differ in coverage.
"""

import random
import re
from pathlib import Path

Rules = dict[str, list[str]]

TOKEN = re.compile(
    r"<(?P<name>[A-Z][a-z]\w*)(?:\*(?P<most>\d+)|:(?P<margin>>? +))?>"
    r"|<(?P<low>-?\d+)\.\.(?P<high>\d+)>|\\x(?P<byte>[0-9a-fA-F]{2})|\\(?P<escape>[nrt0])"
)
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": ""}
DEEPEST = 7


def read_rules(path: Path) -> Rules:
    lines = (line.partition(": ") for line in path.read_text().splitlines())
    return {name: choices.split(" | ") for name, _, choices in lines}


class Derivation:
    def __init__(self, rules: Rules, chance: random.Random) -> None:
        self.rules = rules
        self.chance = chance
        self.allowed: Rules = {}

    def rule(self, name: str, depth: int) -> str:
        choices = self.rules[name]
        if name not in self.allowed:
            weights = [1 / (place + 2) for place in range(len(choices))]
            self.allowed[name] = self.chance.choices(choices, weights, k=self.chance.randint(1, 4))
        choice = self.chance.choice(self.allowed[name]) if depth < DEEPEST else choices[0]
        return TOKEN.sub(lambda token: self.token(token, depth + 1), choice)

    def token(self, token: re.Match[str], depth: int) -> str:
        if token["name"]:
            count = self.chance.randint(1, int(token["most"] or 1))
            text = "".join(self.rule(token["name"], depth) for _ in range(count))
            return text.replace("\n", "\n" + (token["margin"] or ""))
        if token["low"]:
            return str(self.chance.randint(int(token["low"]), int(token["high"])))
        return chr(int(token["byte"], 16)) if token["byte"] else ESCAPES[token["escape"]]


def damage(text: str, chance: random.Random) -> str:
    """Cuts the text short, or loses or adds a character. The line of options stays whole."""
    start = text.index("\n") + 1
    place = chance.randint(start, len(text))
    rest = chance.choice(["", text[place + 1 :], chance.choice(text) + text[place:]])
    return text[:place] + rest


def generate(rules: Rules, seed: str, count: int, damaged: float) -> list[bytes]:
    """Returns `count` different inputs, of which about the share `damaged` have a slip in them."""
    chance = random.Random(seed)
    texts: dict[str, None] = {}
    while len(texts) < count:
        text = Derivation(rules, chance).rule("Input", 0)
        texts[damage(text, chance) if chance.random() < damaged else text] = None
    return [text.encode("latin-1") for text in texts]
