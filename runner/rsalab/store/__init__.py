"""Where a history is kept between nights."""
