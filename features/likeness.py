"""Whether a match looks like its example, pixel for pixel. SIFT is blind to colour, and to all between its points."""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture

SIDE = 32  # pixels across the compared patch: coarse enough to forgive a rough fit
SHADING = 3  # pixels; slower changes of brightness are lighting
NOISE = 4  # squared levels; a patch with no more variation than this agrees with nothing
COLOUR_SAY, DETAIL_SAY = 0.7, 1.5


class Likeness:
    def __init__(self, target: Picture, mask: Array) -> None:
        self._size = [max(4, round(side * SIDE / max(mask.shape))) for side in mask.shape[::-1]]
        self._mask = cv2.resize(mask.astype(np.float32), self._size, interpolation=cv2.INTER_AREA) > 0
        self._wanted = self._planes(target)

    def factor(self, picture: Picture, placing: Array) -> float:
        """At least 1, and about 9 for a perfect copy. The target's (x, y) lies at `placing` @ (x, y, 1), a complex
        number; both are in shares of their picture's longer side.
        """
        pixels = placing * max(picture.shape) / [2 * SIDE, 2 * SIDE, 1]
        back, size = np.array([pixels.real, pixels.imag]), [2 * side for side in self._size]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        found = self._planes(cv2.warpAffine(picture, back, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))
        colour, detail = (float(np.vdot(*pair)) for pair in zip(self._wanted, found, strict=True))
        return float(np.exp(max(0, COLOUR_SAY * colour + DETAIL_SAY * detail)))

    def _planes(self, picture: Picture) -> list[Array]:
        """The patch's colours and its detail, each scaled so that a dot product is a correlation."""
        small = cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)
        values = cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb).astype(np.float32)
        colour = values[self._mask][:, 1:]
        detail = (values[..., 0] - cv2.GaussianBlur(values[..., 0], (0, 0), SHADING))[self._mask]
        return [each / np.sqrt((each**2).sum() + NOISE * len(each)) for each in (colour - colour.mean(0), detail)]
