"""Cuts work into kernel calls short enough for Ctrl-C to act between them."""

_PRODUCTS_PER_CALL = 2**25


def row_blocks(n_rows: int, products_per_row: int) -> list[slice]:
    step = max(1, _PRODUCTS_PER_CALL // products_per_row)
    return [slice(start, start + step) for start in range(0, n_rows, step)]
