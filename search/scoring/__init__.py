"""From what the channels say to one score a shot: calibration, fusion, and learning from the first hits."""
