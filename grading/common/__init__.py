"""What every other part needs. It imports none of them."""
