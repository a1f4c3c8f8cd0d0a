"""The network route, and the junction tree that it runs on."""
