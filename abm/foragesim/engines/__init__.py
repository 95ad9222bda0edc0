"""Two ways to run the same steps: as events in a Mesa model, or in a compiled loop."""

import warnings

# Importing Mesa imports tqdm, which complains in a notebook about a progress bar that we never use.
warnings.filterwarnings("ignore", message="IProgress not found")
