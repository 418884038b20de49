"""Results as files that people open."""

from shotseek.exports.sheets import sheet_output, write_cast_sheet, write_hit_sheet
from shotseek.exports.table import hits_csv

__all__ = ["hits_csv", "sheet_output", "write_cast_sheet", "write_hit_sheet"]
