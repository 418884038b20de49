"""Time every command, API call and web route, on a small and a large input."""
