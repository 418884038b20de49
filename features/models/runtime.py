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

# Builds that report through Windows' own tracing ignore the environment variable that `shotseek` sets on import.
onnxruntime.disable_telemetry_events()


@dataclass(frozen=True)
class Runtime:
    device: str = "cpu"
    threads: int = 1
    """0 uses every core."""

    def check(self) -> None:
        if self.device not in PROVIDERS:
            raise ShotseekError(f"there is no device {self.device!r}: choose {' or '.join(PROVIDERS)}")
        if PROVIDERS[self.device] not in onnxruntime.get_available_providers():
            raise ShotseekError(
                "this ONNX Runtime has no CUDA provider: install onnxruntime-gpu in place of onnxruntime, "
                "or leave out --device cuda"
            )

    def session(self, graph: Path | bytes) -> onnxruntime.InferenceSession:
        self.check()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        options.log_severity_level = 3
        # Idle threads would otherwise spin, and take cores from FAISS and OpenCV.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(graph, options, providers=[PROVIDERS[self.device]])
        if PROVIDERS[self.device] not in session.get_providers():
            raise ShotseekError("the CUDA provider did not start: check the driver, or leave out --device cuda")
        return session


def cached_graph(name: str, prepare: Callable[[], bytes]) -> Path | bytes:
    """The graph that `prepare` makes. `name` must change whenever its weights or its recipe do."""
    path = user_cache_path("shotseek") / f"{name}.onnx"
    if path.exists():
        return path
    graph = prepare()
    with suppress(OSError), replacing(path) as draft:  # a read-only home costs time, not the result
        draft.write_bytes(graph)
    return graph
