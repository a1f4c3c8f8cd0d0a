"""Making the job smaller before any route sees it, without changing a figure."""
