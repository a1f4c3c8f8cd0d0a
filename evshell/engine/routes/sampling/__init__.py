"""The sampling route: how outcomes are drawn, and how the surviving worlds are found."""
