"""Direct calls: a hit goes from the user's call to the generated code in C.

`entrances` takes over PyTorch's wrappers, and `gates` turns what those test into guards. Before an
entry's first direct call, `recipes` reads its bytecode (`prologue`, `inputs`) and the wrappers
around its graph (`exits`). Only code that `versions` knows by its fingerprint is ever skipped.
"""
