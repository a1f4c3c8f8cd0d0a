"""Results as terminal text, JSON, pages and plots."""
