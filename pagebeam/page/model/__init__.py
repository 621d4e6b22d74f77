"""The content model: a small network that passes messages between a page's blocks and the elements around them."""
