"""Benchmarks of rsalab itself. Run each as `python -m benchmarks.NAME`."""
