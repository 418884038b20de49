"""Names that follow from what a thing is made of, so that a later run can tell that it need not be made again."""

import hashlib


def digest(*ingredients: object) -> str:
    return hashlib.sha256(ascii(ingredients).encode()).hexdigest()[:20]
