"""Results as files that people open."""

from shotseek.exports.csv import hits_csv
from shotseek.exports.sheets import sheet_output, write_cast_sheet, write_hit_sheet

__all__ = ["hits_csv", "sheet_output", "write_cast_sheet", "write_hit_sheet"]
