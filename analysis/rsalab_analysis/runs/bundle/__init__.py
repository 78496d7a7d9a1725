"""One file that lets another lab repeat a run."""
