"""The lattice route, and the rewriting that fits a component with cycles or cases to it."""
