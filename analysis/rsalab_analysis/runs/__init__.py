"""The stored format: the model of a run, its folder, its migrations and its bundle."""
