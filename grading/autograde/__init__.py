"""`ladder grade`: from submitted files to scores, graded notebooks and feedback."""
