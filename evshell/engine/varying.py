"""The old name of `variants`."""
