"""The results of both papers, rebuilt: their data, figures and claims."""
