"""What finds the boxes, and the check of whether a phrase is in the picture at all."""
