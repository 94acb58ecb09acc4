"""Decisions that people type into a run's files: answers in `questions.csv`, and changes to a filled copy."""
