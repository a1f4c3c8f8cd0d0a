"""The diagram route on any structure, where the diagram is built from the top down."""
