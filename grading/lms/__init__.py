"""Between the course and a learning-management system.

`collect` takes a download in, `deadlines` prices lateness, and `export` sends grades back.
`systems/` knows each system's file names and grade sheet.
"""
