"""Many assessments in one table."""
