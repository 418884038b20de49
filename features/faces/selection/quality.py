"""The default selector: faces that will embed well, spread over the track."""

from collections.abc import Sequence

import cv2
import numpy as np

from shotseek.features.faces.selection.selector import Candidate, in_time_order

HALF_SIZE = 24.0
"""The side, in pixels, of a face whose size factor is 0.5. Embeddings get worse quickly below about this."""
HALF_SHARPNESS = 0.1
"""The `sharpness` whose factor is 0.5: that of a face smeared by quick motion."""
MIN_DEVIATION = 16.0
"""In a face whose grey levels have a lower standard deviation than this, edges are mostly noise."""
PROFILE_WEIGHT = 0.25
"""The pose factor of a full profile. It is above 0, because a profile still says something about who it is."""
DUPLICATE_WEIGHT = 0.5
"""The factor on a frame's quality when a frame at the same time has been chosen already."""


def quality(candidate: Candidate) -> float:
    """From 0 to 1: the product of the detector's confidence, frontalness, size and sharpness."""
    face = candidate.face
    side = min(face.box.w, face.box.h)
    detail = sharpness(candidate)
    pose = PROFILE_WEIGHT + (1 - PROFILE_WEIGHT) * frontalness(candidate)
    return float(face.score * pose * side / (side + HALF_SIZE) * detail / (detail + HALF_SHARPNESS))


def frontalness(candidate: Candidate) -> float:
    """1 with the nose midway between the left and right landmarks, 1/2 with it level with one side, then less."""
    left_eye, right_eye, nose, left_mouth, right_mouth = (complex(x, y) for x, y in candidate.face.landmarks.tolist())
    left = (left_eye + left_mouth) / 2
    right = (right_eye + right_mouth) / 2
    if left == right:
        return 0.0
    yaw = 2 * ((nose - left) / (right - left)).real - 1  # -1 with the nose at the left, and 1 at the right
    return 1 / (1 + yaw**2)


def sharpness(candidate: Candidate) -> float:
    """The standard deviation of the Laplacian over that of the grey levels, mid-face. Lighting cancels out."""
    grey = cv2.cvtColor(candidate.crop[32:104, 24:88], cv2.COLOR_BGR2GRAY)
    edge_deviation = cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1].item()
    grey_deviation = cv2.meanStdDev(grey)[1].item()
    return float(edge_deviation / max(grey_deviation, MIN_DEVIATION))


class QualitySelector:
    """A greedy `FrameSelector`: it takes the best face, discounts those near it in time, and repeats."""

    def select(self, candidates: Sequence[Candidate], count: int) -> list[int]:
        count = min(count, len(candidates))
        if count <= 0:
            return []
        order = in_time_order(candidates)
        times = np.array([candidates[index].time for index in order])
        qualities = np.array([quality(candidates[index]) for index in order])
        spacing = max((times[-1] - times[0]) / count, 1e-6)  # the seconds that each chosen frame stands for
        discounts = np.ones(len(order))
        chosen: list[int] = []
        for _ in range(count):
            scores = qualities * discounts
            scores[chosen] = -1
            best = int(scores.argmax())
            chosen.append(best)
            gaps = abs(times - times[best])
            discounts = np.minimum(discounts, DUPLICATE_WEIGHT + (1 - DUPLICATE_WEIGHT) * gaps / spacing)
        return [order[position] for position in chosen]
