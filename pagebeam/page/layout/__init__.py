"""From trees to blocks.

Python cannot afford to visit each node: that alone costs more than parsing. So lexbor walks the tree, once, and writes
it out as markup of a strictly regular shape (`markup`). numpy reads a batch of such pages as arrays of elements
(`elements`), of their names (`names`), of their text (`flow`) and of its blocks (`blocks`).
"""
