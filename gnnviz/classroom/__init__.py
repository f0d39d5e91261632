"""The live class: votes, what is kept of each student, and the gradebook."""
