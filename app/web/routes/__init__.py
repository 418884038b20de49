"""The HTTP routes, a module for each side of the app."""
