"""Pages, charts, exports and the site of a history. Starts no process."""
