"""Boxes: choosing, downloading and building them. None comes from a registry."""
