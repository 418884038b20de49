"""A video's structure: its takes and keyframes. Every extractor describes these same ones."""
