"""What questions are written in, and the helpers that every later folder shares."""
