"""What guardkit assumes about the running PyTorch and CPython, and how it makes sure."""
