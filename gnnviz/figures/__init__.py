"""What a browser draws of an analysis: scenes, payloads, and pages that need no server."""
