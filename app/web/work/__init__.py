"""The user's work in the web app, which lives on disk: searches, their marks and pictures, and the bin of selects."""
