"""DINOv2's description of each view: one vector for the whole, and one for each patch."""
