"""The default selector: faces that will embed well, spread over the track."""

from collections.abc import Sequence

import cv2
import numpy as np

from shotseek.features.faces.selection.selector import Candidate, in_time_order

HALF_SIZE = 24.0  # px: the side of a face that earns half marks; embeddings decay quickly below about this
HALF_SHARPNESS = 0.1  # the `sharpness` that earns half marks: that of a face smeared by quick motion
FAINT = 16.0  # spread of grey levels below which edges are mostly noise
PROFILE_WORTH = 0.25  # a profile still says something about who it is
TWIN_WORTH = 0.5  # what is left of a frame's quality when the same moment is already chosen


def quality(candidate: Candidate) -> float:
    """From 0 to 1: the product of the detector's confidence, frontalness, size and sharpness."""
    face = candidate.face
    side, detail = min(face.box.w, face.box.h), sharpness(candidate)
    pose = PROFILE_WORTH + (1 - PROFILE_WORTH) * frontalness(candidate)
    return float(face.score * pose * side / (side + HALF_SIZE) * detail / (detail + HALF_SHARPNESS))


def frontalness(candidate: Candidate) -> float:
    """1 with the nose midway between the left and right landmarks, 1/2 with it level with one side, then less."""
    left_eye, right_eye, nose, left_mouth, right_mouth = (complex(x, y) for x, y in candidate.face.landmarks.tolist())
    left, right = (left_eye + left_mouth) / 2, (right_eye + right_mouth) / 2
    if left == right:
        return 0.0
    turn = 2 * ((nose - left) / (right - left)).real - 1
    return 1 / (1 + turn**2)


def sharpness(candidate: Candidate) -> float:
    """The spread of the Laplacian over that of the grey levels, in the middle of the face. Lighting cancels out."""
    grey = cv2.cvtColor(candidate.crop[32:104, 24:88], cv2.COLOR_BGR2GRAY)
    edges, levels = (cv2.meanStdDev(plane)[1].item() for plane in (cv2.Laplacian(grey, cv2.CV_16S), grey))
    return float(edges / max(levels, FAINT))


class QualitySelector:
    """Takes the best face, lowers the worth of those near it in time, and repeats."""

    def select(self, candidates: Sequence[Candidate], count: int) -> list[int]:
        count = min(count, len(candidates))
        if count <= 0:
            return []
        order = in_time_order(candidates)
        times = np.array([candidates[index].time for index in order])
        worth = np.array([quality(candidates[index]) for index in order])
        share = max((times[-1] - times[0]) / count, 1e-6)  # the seconds that each chosen frame stands for
        novelty, chosen = np.ones(len(order)), list[int]()
        for _ in range(count):
            offers = worth * novelty
            offers[chosen] = -1
            chosen.append(int(offers.argmax()))
            novelty = np.minimum(novelty, TWIN_WORTH + (1 - TWIN_WORTH) * abs(times - times[chosen[-1]]) / share)
        return [order[place] for place in chosen]
