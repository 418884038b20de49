"""The kinds of evidence, each a module or a sub-package, and their registry."""
