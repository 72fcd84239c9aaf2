"""Content hashes. They identify work; they are no defence against tampering."""

import hashlib
import json
from pathlib import Path

import xxhash


def hash_value(*values: object) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return xxhash.xxh3_128_hexdigest(json.dumps(values, sort_keys=True).encode())


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def seed_from(*values: object) -> int:
    return int(hash_value(*values)[:15], 16)
