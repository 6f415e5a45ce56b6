"""The sea and the drainage of the finished land."""
