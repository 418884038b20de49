"""Photometric verification: whether a geometric match also looks like its example, pixel for pixel.

SIFT ignores colour and everything between its keypoints, so a match of keypoints alone can be a different object.
"""

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture

PATCH_SIDE = 32
"""The longer side of the compared patches, in pixels. It is coarse enough to tolerate a rough geometric fit."""
SHADING_SIGMA = 3
"""Brightness that changes more slowly than a Gaussian of this many patch pixels is lighting, and is removed."""
NOISE_VARIANCE = 4
"""Squared grey levels added to a patch's variance, so that a flat patch correlates with nothing."""
COLOUR_WEIGHT = 0.7
"""The weight of the correlation of colours, in the logarithm of the factor."""
DETAIL_WEIGHT = 1.5
"""The weight of the correlation of fine detail, in the logarithm of the factor."""


class Likeness:
    """Compares matches with the `target` picture, over the pixels where the (height, width) `mask` is set."""

    def __init__(self, target: Picture, mask: Array) -> None:
        self._size = [max(4, round(side * PATCH_SIDE / max(mask.shape))) for side in mask.shape[::-1]]
        self._mask = cv2.resize(mask.astype(np.float32), self._size, interpolation=cv2.INTER_AREA) > 0
        self._target_colour, self._target_detail = self._colour_and_detail(target)

    def factor(self, picture: Picture, placing: Array) -> float:
        """What to multiply the score of a match in `picture` by: at least 1, and about 9 for a perfect copy.

        `placing` is the (3,) complex affine map of the match: the target's point (x, y) lies in the picture at
        `placing` @ (x, y, 1), read as x + iy. Both points are in fractions of their own picture's longer side.
        """
        # The match is cut out at twice the patch's size and then averaged down, which limits aliasing.
        warped_size = [2 * side for side in self._size]
        in_pixels = placing * max(picture.shape) / [2 * PATCH_SIDE, 2 * PATCH_SIDE, 1]
        to_picture = np.array([in_pixels.real, in_pixels.imag])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warped = cv2.warpAffine(picture, to_picture, warped_size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        colour, detail = self._colour_and_detail(warped)
        colour_correlation = float(np.vdot(self._target_colour, colour))
        detail_correlation = float(np.vdot(self._target_detail, detail))
        evidence = COLOUR_WEIGHT * colour_correlation + DETAIL_WEIGHT * detail_correlation
        return float(np.exp(max(0, evidence)))

    def _colour_and_detail(self, picture: Picture) -> tuple[Array, Array]:
        """The (n, 2) chroma and the (n,) high-pass luma of the patch's n masked pixels, both normalised."""
        small = cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)
        ycrcb = cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb).astype(np.float32)
        chroma = ycrcb[self._mask][:, 1:]
        luma = ycrcb[..., 0]
        detail = luma - cv2.GaussianBlur(luma, (0, 0), SHADING_SIGMA)
        return _normalised(chroma - chroma.mean(0)), _normalised(detail[self._mask])


def _normalised(values: Array) -> Array:
    """The zero-mean values, scaled so that the dot product of two such arrays is their correlation."""
    scaled: Array = values / np.sqrt((values**2).sum() + NOISE_VARIANCE * len(values))
    return scaled
