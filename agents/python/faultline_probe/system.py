"""Access to files that still works while a test has mocked `open`, `os` or the whole file system."""

from __future__ import annotations

import os


class Real:
    """Bound before any test runs. pyfakefs replaces such names in modules, but not in classes."""

    open, close, write, pread, lockf = os.open, os.close, os.write, os.pread, os.lockf
    stat, fstat, readlink, replace = os.stat, os.fstat, os.readlink, os.replace
    getpid = os.getpid
    READ, APPEND = os.O_RDONLY, os.O_RDWR | os.O_APPEND | os.O_CREAT
    LOCK = os.F_LOCK


def read_from(descriptor: int, offset: int) -> bytes:
    return Real.pread(descriptor, max(Real.fstat(descriptor).st_size - offset, 0), offset)


def read_file(path: str, offset: int = 0, size: int = 0) -> bytes | None:
    """Reads `size` bytes, or to the end. Returns None where there is no such file."""
    try:
        descriptor = Real.open(path, Real.READ)
        try:
            return Real.pread(descriptor, size, offset) if size else read_from(descriptor, offset)
        finally:
            Real.close(descriptor)
    except OSError:
        return None


def append_to_file(path: str, data: bytes) -> None:
    # Opened for each use: tests close descriptors that they do not own, and count them.
    descriptor = Real.open(path, Real.APPEND, 0o600)
    try:
        Real.write(descriptor, data)
    finally:
        Real.close(descriptor)


def real_folder(path: str) -> str:
    """Returns the folder's absolute path without links, or "" where there is no such folder."""
    try:
        descriptor = Real.open(path or ".", Real.READ)
        try:
            return Real.readlink(f"/proc/self/fd/{descriptor}")
        finally:
            Real.close(descriptor)
    except OSError:
        return ""
