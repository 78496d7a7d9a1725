"""Static charts, one kind a module. Each is drawn once, and written as SVG or as PDF.

No chart library draws them. A JavaScript engine, which Vega needs, reserves so much address
space that it ends the whole process under `ulimit -v`, and a report must always be written.
"""
