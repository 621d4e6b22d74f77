"""From markup to blocks.

Python cannot afford to visit each node of lexbor's tree: that alone costs more than parsing. So lexbor writes the tree
out again, as markup that is strictly regular whatever the source was, and kernels read that. In order:

- `trim` takes from the source all that lexbor does not need, so that it has less to parse and to write;
- `folding` spares it the stretches that it would write out just as it read them;
- `elements` reads the markup into elements and tokens, and `attributes` says what each element's attributes mean;
- `display` decides which elements start a block, and whose text is left out;
- `blocks` writes the text and cuts it into blocks;
- `containers` finds the lists, tables and quotes around the blocks.

`scan.Scan` runs these steps, and `tables` declares the rows that they fill.
"""
