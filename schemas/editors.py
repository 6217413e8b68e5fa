"""The suite file's JSON Schema. It describes what may be written, which is more than the validated models hold."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from .suite import Suite

_VARIABLE = {"type": "string", "pattern": r"\$\{[A-Za-z_]"}


class _AsWritten(GenerateJsonSchema):
    """A `${VARIABLE}` may stand for a number."""

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), _VARIABLE]}

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().float_schema(schema), _VARIABLE]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def suite_schema() -> dict[str, Any]:
    schema = Suite.model_json_schema(schema_generator=_AsWritten)
    keys, models = schema["properties"], schema["$defs"]
    keys["dataset"] = {"anyOf": [{"type": "string"}, keys["dataset"]]}
    for name in ("JudgeCheck", "PreferenceCheck"):
        models[name]["properties"]["judge"] = keys["systems"]["additionalProperties"]
    return {"$schema": _AsWritten.schema_dialect, **schema, "title": "Passline suite"}
