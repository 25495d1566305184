"""Is a signal there, and how often would noise look like it?"""
