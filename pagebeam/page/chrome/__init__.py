"""Which blocks are content: the user's selectors, then the rules, then the model."""
