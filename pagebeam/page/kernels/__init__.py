"""What lets one plain Python loop run both in the interpreter and compiled by numba, with the same results.

A *kernel* is such a loop that ordinary code calls, and a *helper* is one that kernels call. They allocate nothing:
the caller passes tables of `Rows` and arrays, which they fill. `pagebeam.page.compiler` decides when to compile.
"""
