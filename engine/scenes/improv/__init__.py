"""The default actor: retrieval over model-written comic routines."""
