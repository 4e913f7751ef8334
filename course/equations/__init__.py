"""What an equation means: its parents, its noise, its inverse, and whether it is linear."""
