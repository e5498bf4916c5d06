"""Plumbing that knows nothing of PQA."""
