"""Numba only: arrays in, arrays out. No checks, no pandas, no threads."""
