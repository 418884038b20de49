import pytest

from shotseek.features.models.catalogue import DINOV2, find_model


@pytest.fixture(scope="session")
def dinov2_file():
    """DINOv2's weights, from the hub's cache or the hub."""
    file = find_model(DINOV2, None)
    if file is None:
        pytest.skip(f"needs {DINOV2.repository}, which is not cached and cannot be fetched from the model hub")
    return file
