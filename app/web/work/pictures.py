"""Uploaded pictures. One that a search uses is kept for good, and the others as long as there is room."""

import shutil
from pathlib import Path

from shotseek import ShotseekError
from shotseek.common.files import replacing
from shotseek.web.scratch import Scratch

UNUSED_MEGABYTES = 500


class Pictures:
    def __init__(self, folder: Path) -> None:
        self.uploads = Scratch(folder / "uploads", UNUSED_MEGABYTES)
        self._kept = folder / "pictures"

    def find(self, upload: str) -> Path:
        if upload.isalnum() and (self._kept / upload).is_file():
            return self._kept / upload
        if (found := self.uploads.find(upload)) is None:
            raise ShotseekError("the server no longer has this picture: add it again")
        return found

    def keep(self, upload: str) -> None:
        if (found := self.find(upload)).parent != self._kept:
            with replacing(self._kept / upload) as draft:
                shutil.copyfile(found, draft)
