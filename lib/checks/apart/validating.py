"""What a JSON Schema says of a value. A worker imports this, so it needs nothing else of Passline's."""

import json
from functools import lru_cache
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable


def problem(value: str, schema: str) -> str:
    """Why the schema refuses the value, or "" if it does not. Both are JSON texts."""
    try:
        error = best_match(_validator(schema).iter_errors(json.loads(value)))
    except (RecursionError, ValueError, ArithmeticError, Unresolvable) as trouble:
        return f"the output could not be validated ({type(trouble).__name__})"
    return f"{error.json_path}: {error.message}"[:1000] if error else ""


@lru_cache(100)
def _validator(text: str) -> Any:
    schema = json.loads(text)
    kind = validator_for(schema, default=Draft202012Validator)
    # An empty registry fetches nothing; the library's default one would.
    return kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
