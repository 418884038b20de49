"""The clusterers by name. Each is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from shotseek.common.errors import ShotseekError

if TYPE_CHECKING:
    from shotseek.indexer.clustering.problem import Clusterer

CLUSTERERS = {
    "c1c": "c1c:c1c",
    "finch": "reference.finch:finch",
    "threshold": "reference.agglomeration:threshold_agglomeration",
    "mutual-information": "reference.mutual_information:mutual_information_c_means",
    "sift": "reference.sift:sift_average_linkage",
}


def load_clusterer(name: str) -> "Clusterer":
    if name not in CLUSTERERS:
        raise ShotseekError(f"There is no clusterer called {name!r}. Choose one of: {', '.join(CLUSTERERS)}.")
    clusterer: Clusterer = resolve_name(f"{__package__}.{CLUSTERERS[name]}")
    return clusterer
