"""One assessment: the call, its result and its wording."""
