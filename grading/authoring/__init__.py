"""Check an assignment, and give it to students without its secrets."""
