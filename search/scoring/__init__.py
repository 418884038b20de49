"""From what the channels say to one score a shot: fusion, and learning from the first hits."""
