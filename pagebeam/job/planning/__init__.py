"""From a job's inputs and what its output already holds, to the units of work that are missing."""
