"""What guardkit assumes about the running PyTorch, and how it makes sure."""
