"""How large a catalogue may be. Each limit is above real use; past it the file is refused at once."""

MAX_ROWS = 2_000_000
MAX_CELLS = 100_000_000  # the rectangle from A1 to the last cell that holds something
MAX_CELL_LENGTH = 1_000_000
MAX_BYTES = 2_000_000_000  # of a CSV file, or of a workbook's text once unpacked

# What Excel itself can hold.
SHEET_ROWS = 1_048_576
SHEET_CELL_LENGTH = 32_767
