"""Media to shots, keyframes and face tracks; those to HDF5 parts; the parts to searchable indexes."""
