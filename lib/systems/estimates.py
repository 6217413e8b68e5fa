"""What a dry run assumes about a call that has not been made."""

BYTES_PER_TOKEN = 4
ASSUMED_OUTPUT_TOKENS = 256
