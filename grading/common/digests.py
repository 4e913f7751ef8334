"""Digests of values and files. The gradebook stores them, so they must never change."""

import hashlib
import json
from pathlib import Path


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def digest_files(files: dict[str, Path]) -> str:
    digest = hashlib.sha256()
    for key, path in files.items():
        with path.open("rb") as file:
            digest.update(json.dumps(key).encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
