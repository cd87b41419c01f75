"""The host for torch.compile: Dynamo traces and compiles, and guardkit checks.

Dynamo keeps an entry's guards in a tree of *managers*. Each stands for one value, and holds the
*leaves* that test it and the *accessors* that load other values from it. The root also has
*epilogues*, which are Python functions that run last. A GuardManagerWrapper, or *wrapper*, owns
the root.

`seam` is told of each new entry, `translation` copies its tree as it is built, and `entry` puts a
checker in the tree's place. An entry that has a checker is *served*.
"""
