"""Turns docs/ into web pages, for the app's Help and for the public site."""
