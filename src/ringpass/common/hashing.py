"""Content hashes. They identify work; they are no defence against tampering."""

import hashlib
import json
from pathlib import Path
from typing import Any

import xxhash

from ringpass.common.errors import RingpassError


def hash_value(*values: object) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return xxhash.xxh3_128_hexdigest(json.dumps(values, sort_keys=True).encode())


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def checksum(data: Any) -> int:
    """Of bytes or a contiguous array. It fits a signed 64-bit column."""
    return xxhash.xxh3_64_intdigest(data) >> 1


def require_unchanged(path: Path, content: str) -> None:
    """Work is stored under a file's hash, so it must be work on the file that was hashed."""
    try:
        fate = "" if hash_file(path) == content else "has changed"
    except OSError as error:
        fate = f"has become unreadable ({error.strerror})"
    if fate:
        raise RingpassError(f"{path} {fate} since it was listed: run again, to list it anew")


def seed_from(*values: object) -> int:
    return int(hash_value(*values)[:15], 16)
