"""What an assignment is, and how one is read from source/."""
