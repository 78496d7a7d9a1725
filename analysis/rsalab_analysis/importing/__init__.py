"""Results that people already have, turned into a run folder."""
