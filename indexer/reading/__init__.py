"""An index, open for reading: its catalogue, its derived files and the rows in its parts."""
