"""Reads, writes and merges spans of time."""

import re

UNITS = [("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)]
PART = re.compile(r"\s*(\d+)(?:\.(\d+))?\s*([A-Za-z]+)")


def unit_seconds(unit):
    unit = unit.lower()
    for name, seconds in UNITS:
        if unit in (name, name + "s", name[0]):
            return seconds
    raise ValueError(f"unknown unit {unit}")


def amount(whole, fraction):
    whole = int(whole)
    if fraction is None:
        return whole
    return whole + int(fraction) / 10 ** len(fraction)


def parse(text):
    if not text:
        return 0
    sign = -1 if text[0] == "-" else 1
    total = 0
    for whole, fraction, unit in (match.groups() for match in PART.finditer(text)):
        total += amount(whole, fraction) * unit_seconds(unit)
    return sign * total


def counted(count, name):
    word = name + ("" if count == 1 else "s")
    return f"{count} {word}"


def listed(parts):
    if len(parts) == 1:
        return parts[0]
    return " and ".join([", ".join(parts[:-1]), parts[-1]])


def describe(seconds):
    if seconds < 0:
        return describe(-seconds) + " ago"
    parts = []
    for name, size in UNITS:
        count, seconds = divmod(seconds, size)
        if count:
            parts.append(counted(count, name))
    return listed(parts or ["no time"])


def merge(spans):
    ordered = sorted(spans)
    merged = ordered[:1]
    for start, end in ordered[1:]:
        if start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged


def busy(spans):
    total = sum(end - start for start, end in merge(spans))
    return describe(total)
