"""Whether another lab computed the same results, and how it differs."""
