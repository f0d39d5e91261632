"""A task from a user's file, and back into a file or a link."""
