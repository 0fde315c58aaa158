"""How much input is too much. docs/formats.md states the same figures."""

MEGABYTE = 2**20

MAX_FILE_BYTES = 1024 * MEGABYTE
MAX_UNPACKED_BYTES = 2048 * MEGABYTE
# Catalogues shrink 5 to 50 times when packed, archive bombs about 1,000 times.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 32 * MEGABYTE
MAX_ARCHIVE_FILES = 100_000
MAX_ARCHIVE_DEPTH = 2

MAX_COLUMNS = 2_000
MAX_CELL_CHARACTERS = 16 * MEGABYTE
MAX_TITLE_CHARACTERS = 2_000
MAX_NAME_CHARACTERS = 500  # a product's id, brand or category
MAX_URL_CHARACTERS = 2_000
MAX_QUANTITY = 10**12

SHEET_ROWS = 1_048_576  # Excel's own limit
