"""The journal of a run, and its reports. They serve any front-end, and never import PyTorch."""
