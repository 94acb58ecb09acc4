"""Reading catalogues, understanding their columns and writing them back. Nothing here imports torch."""
