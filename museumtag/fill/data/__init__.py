"""A catalogue as the models see it: records, targets, lots, and the cases to predict."""
