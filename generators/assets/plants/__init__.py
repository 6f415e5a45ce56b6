"""Life-size models of plants and stones, grown from arrays alone."""
