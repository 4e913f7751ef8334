"""The `ladder` command, and the commands that only combine other parts."""
