"""A module for each kind of question. The methods of `SCM` call them."""
