"""Lessons and views as a static site: docs/publishing.md."""
