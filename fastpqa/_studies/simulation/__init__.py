"""Score many generated vectors, to study the null or to size an experiment."""
