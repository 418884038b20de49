"""The cast: face clusters as the user has named and corrected them."""
