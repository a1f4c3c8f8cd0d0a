"""Pictures. All but `labels`, `layout` and the graph's shapes and SVG need the `plots` extra."""
