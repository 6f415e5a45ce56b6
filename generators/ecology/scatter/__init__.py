"""Plants and rocks: which grow where."""
