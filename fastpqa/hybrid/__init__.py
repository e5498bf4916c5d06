"""A classifier for classes that overlap: k-means where it is right, a network elsewhere."""

from fastpqa._support.extras import require

require("sklearn", extra="hybrid")

from fastpqa.hybrid._classifier import HybridClassifier  # noqa: E402

__all__ = ["HybridClassifier"]
