"""The limits on what is read. They lie well above real use, and make a runaway file a quick refusal."""

MAX_ROW_BYTES = 16 * 2**20
MAX_SETTINGS_BYTES = 2**20
MAX_JSON_FILE_BYTES = 256 * 2**20
MAX_YAML_FILE_BYTES = 16 * 2**20
MAX_WORKBOOK_BYTES = 128 * 2**20
MAX_NESTING = 100
MAX_ALIASED_VALUES = 1_000_000
MAX_ALIASED_BYTES = 128 * 2**20


def over(limit: int) -> str:
    return f"over the limit of {limit // 2**20} MiB"
