"""ONNX Runtime sessions, over graphs that are prepared once and kept in the user's cache."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import onnxruntime
from platformdirs import user_cache_path

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
"""ONNX Runtime's execution provider for each value of --device."""

# Builds that report through Windows' own tracing ignore the environment variable that `shotseek` sets on import.
onnxruntime.disable_telemetry_events()


@dataclass(frozen=True)
class Runtime:
    """Where models run, and on how many threads."""

    device: str = "cpu"
    threads: int = 1
    """0 uses every core."""

    def check(self) -> None:
        """Refuse a device that is unknown, or that the installed ONNX Runtime cannot use."""
        if self.device not in PROVIDERS:
            raise ShotseekError(f"there is no device {self.device!r}: choose {' or '.join(PROVIDERS)}")
        if PROVIDERS[self.device] not in onnxruntime.get_available_providers():
            raise ShotseekError(
                "this ONNX Runtime has no CUDA provider: install onnxruntime-gpu in place of onnxruntime, "
                "or leave out --device cuda"
            )

    def session(self, graph: Path | bytes) -> onnxruntime.InferenceSession:
        """A session on this device for an ONNX file, or for a serialised graph."""
        self.check()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        options.log_severity_level = 3  # errors only
        # Idle threads would otherwise spin, and take cores from FAISS and OpenCV.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(graph, options, providers=[PROVIDERS[self.device]])
        if PROVIDERS[self.device] not in session.get_providers():
            raise ShotseekError("the CUDA provider did not start: check the driver, or leave out --device cuda")
        return session


def cached_graph(name: str, prepare: Callable[[], bytes]) -> Path | bytes:
    """As `cached`, for a serialised ONNX graph."""
    return cached(f"{name}.onnx", prepare)


def cached(name: str, prepare: Callable[[], bytes]) -> Path | bytes:
    """The file called `name` in the user's cache or, the first time, the content that `prepare` makes for it.

    `name` must change whenever the weights or the way that it is made do.
    """
    path = user_cache_path("shotseek") / name
    if path.exists():
        return path
    content = prepare()
    # If the cache cannot be written, the content is simply prepared again next time.
    with suppress(OSError), replacing(path) as draft:
        draft.write_bytes(content)
    return content
