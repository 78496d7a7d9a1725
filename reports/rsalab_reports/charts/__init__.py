"""Static SVG charts, one kind a module.

They are written as SVG directly. A JavaScript engine, which Vega needs, reserves so much address
space that it ends the whole process under `ulimit -v`, and a report must always be written.
"""
