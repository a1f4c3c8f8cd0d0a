"""Blocks of cases, run on threads or a Dask cluster."""
