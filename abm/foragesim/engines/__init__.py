"""Two ways to run the same steps: as events in a Mesa model, or in a compiled loop."""
