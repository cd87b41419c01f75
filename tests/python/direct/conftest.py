from direct_support import direct  # noqa: F401
