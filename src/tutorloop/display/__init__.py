"""Makes HTML and SVG: lesson text, charts and reports."""
