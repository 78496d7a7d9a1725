"""The Windows programs under Wine. Wine is not Windows."""
