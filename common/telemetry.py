"""Turning off the telemetry of the libraries that Shotseek uses. Fetching a model is to be its only traffic."""

import os
import sys

OPT_OUTS = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


def disable_telemetry() -> None:
    """Call this before the libraries are imported, which is when they read the environment. Workers inherit it."""
    os.environ.update(OPT_OUTS)
    # The user's program may have imported them first. What can still be turned off, is.
    if onnxruntime := sys.modules.get("onnxruntime"):
        onnxruntime.disable_telemetry_events()
    if hub_constants := sys.modules.get("huggingface_hub.constants"):
        vars(hub_constants)["HF_HUB_DISABLE_TELEMETRY"] = True
