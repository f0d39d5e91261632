"""Graph files: bytes in, a format-neutral Document out, and back."""

from gnnviz.loading.document import NONE, Choices, Document
from gnnviz.loading.reading import read
from gnnviz.loading.receipt import Receipt

__all__ = ["NONE", "Choices", "Document", "Receipt", "read"]
