"""From data to bounds. Read core, then population, constraints and programme."""
