"""The sources of evidence, one to a file. `evidence.SOURCES` lists those in use."""
