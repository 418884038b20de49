"""One segment of media to one part: takes, keyframes, face tracks and their descriptors."""
