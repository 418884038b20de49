"""Finding footage that occurs more than once, from the index's thumbnails.

sketches    each keyframe as a small square picture, without its black bars
candidates  pairs of takes that look alike, and roughly how one lies in the other
alignment   how exactly, and how far they then agree
following   how far that goes on, on both sides of those takes
stretches   which of those are the same footage
"""
