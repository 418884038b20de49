"""Kinds of evidence: what each stores, how that is indexed, and how it scores an example."""
