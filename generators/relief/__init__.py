"""Maps of the finished land's form."""
