"""One class for each kind of run that can be reviewed."""
