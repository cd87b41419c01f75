class Refusal(Exception):
    """Why a module, tensor or device cannot be replicated. The library adds its path or name."""
