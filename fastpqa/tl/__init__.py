"""PQA on an AnnData object, in the style of `scanpy.tl`."""

from fastpqa.tl._autocorrelation import autocorrelation
from fastpqa.tl._pqa import pqa

__all__ = ["autocorrelation", "pqa"]
