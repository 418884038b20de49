"""SigLIP's vector for each keyframe, by which shots are found from a description, or from clips of an action."""
