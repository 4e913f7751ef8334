"""Settings for nbgrader and its formgrader. Due dates and limits are in ladder.toml."""

from grading.formgrader import use_ladder

c = get_config()  # noqa: F821 (nbgrader provides it)
c.CourseDirectory.course_id = "ladder"

use_ladder()  # so that Autograde is sealed, and Generate and Release pass the leak guard
