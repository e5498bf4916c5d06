"""The one place that turns a user's `rng` into seeds."""

import hashlib
import secrets
from typing import TypeAlias

import numpy as np

RngLike: TypeAlias = (
    "int | np.integer | np.random.Generator | np.random.SeedSequence | np.random.RandomState | None"
)

# A seed that we choose survives JSON readers and R, which hold numbers as doubles.
_SEED_BITS = 53


def resolve_seed(rng: RngLike) -> int:
    """The integer that repeats a run when it is passed as `rng`."""
    if rng is None:
        return secrets.randbits(_SEED_BITS)
    if isinstance(rng, int | np.integer):
        if rng < 0:
            raise ValueError(f"The seed must be 0 or more, not {rng}.")
        if rng < 2**63:
            return int(rng)
    try:
        return int(np.random.default_rng(rng).integers(2**_SEED_BITS))
    except TypeError:
        raise TypeError(
            f"rng must be a whole number, a NumPy Generator or None, not {rng!r}."
        ) from None


def derive_seed(seed: int, purpose: str) -> int:
    """A seed for one use of randomness, unrelated to that of any other use or seed."""
    digest = hashlib.blake2b(f"{seed} {purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1
