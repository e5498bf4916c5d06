"""Users' data as the types that the rest works on."""
