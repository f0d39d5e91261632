"""One file a format: bytes or an object in, a Document out."""
