"""Results as files that people open."""

from shotseek.exports.sheets import write_cast_sheet, write_hit_sheet
from shotseek.exports.table import hits_csv

__all__ = ["hits_csv", "write_cast_sheet", "write_hit_sheet"]
