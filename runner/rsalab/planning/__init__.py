"""The cells of a config, and how long they should take. Measures nothing."""
