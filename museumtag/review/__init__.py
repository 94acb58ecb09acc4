"""Looking over a run, deciding on its suggestions, and applying what was decided."""
