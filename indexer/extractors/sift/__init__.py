"""Local features: SIFT codes with their geometry, matched one by one and as bags of visual words."""
