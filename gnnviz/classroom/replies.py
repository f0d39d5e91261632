"""What all of the class's replies have in common."""

import json

from starlette.responses import Response

PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def refusal(problem: str, status: int) -> Response:
    """A page shows its sentence."""
    return Response(json.dumps({"problem": problem}), status, PRIVATE, "application/json")
