"""The parts of a task, each made from the columns that have its role."""
