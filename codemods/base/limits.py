"""The limits above which input is rejected. Each is well above the sizes in real repositories."""

MAX_FILE_BYTES = 256 << 20
MAX_PARSED_BYTES = 16 << 20
MAX_MATCHES_PER_FILE = 2_000_000
MAX_RULES = 50_000
MAX_NAME_BYTES = 1_000
MAX_NESTING = 200
REGEX_TIMEOUT_SECONDS = 2.0
REGEX_TIMEOUT_SECONDS_PER_MB = 0.5
