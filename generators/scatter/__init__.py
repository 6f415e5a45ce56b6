"""Plants and rocks: their models and their places."""
