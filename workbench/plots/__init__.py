"""Polars frames in, plotly figures out."""
