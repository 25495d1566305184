"""Learn about dense nuclear matter from gravitational waves, and track every experiment."""

__version__ = "0.1.0"
