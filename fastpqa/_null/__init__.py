"""What chance looks like: the null models, and the samplers that draw from them."""
