"""The stated limits on files, beside `statwright.limits.IMPORT_BYTES`."""

IMPORT_CHARACTERS = 100_000
# Counted from A1 to the last filled row and column, since a reader holds that whole rectangle.
ROSTER_CELLS = 10_000_000
ROSTER_COLUMNS = 16_384
# Each game with each set of options is compiled.
ROSTER_VARIANTS = 200
# A workbook is a zip file, whose parts may also say "repeat this a million times".
UNPACKED_BYTES = 256 * 1024 * 1024
# How many filled rows are searched for the header.
HEADER_SEARCH = 50

MAPPING_BYTES = 100 * 1024
MAPPING_ENTRIES = 100
# A step is one field, item or word visited, or 50 letters read.
MAPPING_STEPS = 20_000_000
RECORD_STEPS = 1_000_000
PATTERN_DEPTH = 10
PATTERN_BRANCHES = 100
# The most words that `...` passes over.
PATTERN_SKIP = 60

PDF_CHARACTERS = 500
# Excel's own.
XLSX_ROWS = 1_048_575
XLSX_TEXT_LENGTH = 32_767
