"""Reads any task from its file."""

import json

from amortix import _core
from amortix._arrays import Path, to_read
from amortix._rules import Rules
from amortix._tasks import EntityRelation, SemanticRoles, Sequence


def read_schema(path: Path) -> EntityRelation | SemanticRoles | Sequence | Rules:
    """Reads a task from a JSON schema file or a rules file. Raises `ValueError` if the file is faulty."""
    schema = json.loads(_core.read_task(to_read(path)).schema())
    if schema["task"] == "rules":
        return Rules(schema["rules"])
    kinds: list[type[EntityRelation | SemanticRoles | Sequence]] = [EntityRelation, SemanticRoles, Sequence]
    return next(kind(**schema) for kind in kinds if kind._name == schema["task"])
