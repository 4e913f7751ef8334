"""The marking pages, one to a module."""
