"""Running and solving scenarios, and the results that come back and are stored."""
