"""The seam in torch.compile: Dynamo traces and compiles, and guardkit checks."""
