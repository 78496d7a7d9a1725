"""What is known of a machine, and whether two are alike."""
