"""Pictures to descriptors: detectors, descriptors and models. Knows nothing of videos or indexes."""
