"""What a submission may use while it runs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """For each notebook. Time is CPU time, so a busy machine changes no grade."""

    cell_seconds: float = 10.0
    submission_seconds: float = 180.0
    idle_seconds: float = 30.0  # for a cell that sleeps or waits, and so uses no CPU
    wall_seconds: float = 1800.0  # a backstop for the whole notebook
    memory_bytes: int = 2 * 2**30
    threads: int = 64  # and one process: a submission can start no other
    disk_bytes: int = 128 * 2**20
    output_bytes: int = 2 * 2**20  # one cell may use a quarter of it
    wire_bytes: int = 64 * 2**20  # for one value on its way to or from the judge
