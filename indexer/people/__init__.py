"""The face tracks of an index, and its cast: their clusters as the user has named and corrected them."""
