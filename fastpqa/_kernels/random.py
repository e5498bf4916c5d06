"""Random streams for kernels.

A stream is a uint64 array [counter, key]. Its words are SplitMix64's, with the key mixed in
between the two rounds. No word depends on the one before, so loops over them vectorise, and
opening a stream is cheap enough for every draw to have its own.
"""

import numpy as np

from fastpqa._kernels.jit import inline

STEP = np.uint64(0x9E3779B97F4A7C15)
LOW_HALF = np.uint64(0xFFFFFFFF)
HALF = np.uint64(32)


@inline
def scramble(counter: np.uint64, key: np.uint64) -> np.uint64:
    """The word at `counter` of the stream with this key."""
    word = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27)) ^ key) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def open_stream(stream: np.ndarray, seed: int, index: int) -> None:
    """Point `stream` at the start of stream `index` of `seed`. No two pairs give one state."""
    key = scramble(np.uint64(seed) * STEP, STEP)
    stream[0] = scramble(np.uint64(index) * STEP, key)
    stream[1] = scramble(key, stream[0])


@inline
def next_word(stream: np.ndarray) -> np.uint64:
    stream[0] += STEP
    return scramble(stream[0], stream[1])


@inline
def to_uniform(word: np.uint64) -> float:
    """A float strictly between 0 and 1."""
    return (np.int64(word >> np.uint64(12)) + 0.5) * 2.0**-52


@inline
def uniform(stream: np.ndarray) -> float:
    return to_uniform(next_word(stream))


@inline
def below(stream: np.ndarray, bound: int) -> int:
    """An exactly uniform integer in [0, bound), for a bound under 2**32 (Lemire's method)."""
    width = np.uint64(bound)
    while True:
        product = (next_word(stream) >> HALF) * width
        leftover = product & LOW_HALF
        if leftover >= width or leftover >= (LOW_HALF + np.uint64(1)) % width:
            return np.int64(product >> HALF)  # type: ignore[return-value]
