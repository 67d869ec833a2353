"""Detecting the text in many photos: in parallel, resumably, on one machine or a cluster."""

from textloc.batch.running import Batch, Summary

__all__ = ["Batch", "Summary"]
