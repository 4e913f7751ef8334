"""`python -m grading` is the `ladder` command."""

from grading.commands.cli import main

if __name__ == "__main__":
    main()
