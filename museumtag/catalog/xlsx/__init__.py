"""The inside of an .xlsx workbook, for what spreadsheet libraries do not read or would not keep."""
