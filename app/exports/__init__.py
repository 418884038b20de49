"""Results as files that people open."""

from shotseek.exports.clips import write_clips
from shotseek.exports.csv import hits_csv, reuse_csv, table_csv, tags_csv, totals_csv
from shotseek.exports.edit_lists import edit_list_output, write_edit_list
from shotseek.exports.selects import Select
from shotseek.exports.sheets import sheet_output, write_cast_sheet, write_cast_timeline, write_hit_sheet

__all__ = [
    "Select",
    "edit_list_output",
    "hits_csv",
    "reuse_csv",
    "sheet_output",
    "table_csv",
    "tags_csv",
    "totals_csv",
    "write_cast_sheet",
    "write_cast_timeline",
    "write_clips",
    "write_edit_list",
    "write_hit_sheet",
]
