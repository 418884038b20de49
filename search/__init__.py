"""Topics to channel scores; those, fused and expanded, to ranked shots."""
