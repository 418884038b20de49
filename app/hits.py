"""A search's hits as a list that a notebook can show and tabulate."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex, overload

from shotseek.common.errors import ShotseekError
from shotseek.drawing.contact_sheets import hit_sheet
from shotseek.features.pictures import encode_jpeg
from shotseek.search.engine import Answer
from shotseek.search.results import Hit
from shotseek.search.session import Session

SHOWN = 40
"""So many hits are drawn in a notebook. A slice shows the next ones."""
JPEG_QUALITY = 85


class Hits(list[Hit]):
    """Its `types` and `ruled_out` are the `Answer`'s."""

    def __init__(self, answer: Answer, session: Session) -> None:
        super().__init__(answer.hits)
        self.types = answer.types
        self.ruled_out = answer.ruled_out
        self._session = session

    @overload
    def __getitem__(self, place: SupportsIndex, /) -> Hit: ...
    @overload
    def __getitem__(self, place: slice, /) -> "Hits": ...
    def __getitem__(self, place: SupportsIndex | slice, /) -> "Hit | Hits":
        if isinstance(place, slice):
            return Hits(Answer(super().__getitem__(place), self.types, self.ruled_out), self._session)
        return super().__getitem__(place)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another process is a plain list, since an open index cannot go with it."""
        return list, (list(self),)

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each hit, and the columns of `find --json`."""
        return data_frame([hit.as_dict() for hit in self])

    def _repr_html_(self) -> str:
        """Jupyter calls this."""
        if not self:
            return "<p>No hits.</p>"
        sheet = hit_sheet(self._session.current().index, self[:SHOWN])
        address = f"data:image/jpeg;base64,{base64.b64encode(encode_jpeg(sheet, JPEG_QUALITY)).decode()}"
        caption = f"{len(self):,} hits, {sum(hit.confident for hit in self):,} confident."
        rest = f" The first {SHOWN} are shown." if len(self) > SHOWN else ""
        return f'<img src="{address}" alt="The hits" style="max-width: 100%"><p>{caption}{rest}</p>'


def data_frame(rows: Sequence[Mapping[str, Any]]) -> Any:
    try:
        import pandas
    except ImportError:
        raise ShotseekError("a data frame needs pandas: pip install pandas") from None
    return pandas.DataFrame(rows)
