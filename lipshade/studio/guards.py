"""Who may use the studio, what its page may reach, and how refusals are worded."""

import flask
from werkzeug.exceptions import HTTPException

from ..errors import LipshadeError

MAX_UPLOAD = 200_000_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; frame-ancestors 'none'; form-action 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: flask.Flask) -> None:
    app.config.update(MAX_CONTENT_LENGTH=MAX_UPLOAD, TRUSTED_HOSTS=["127.0.0.1", "localhost"])
    request = flask.request

    @app.before_request
    def refuse_other_sites() -> None:
        if request.origin not in (None, f"{request.scheme}://{request.host}"):
            flask.abort(403)

    @app.after_request
    def confine_the_page(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(LipshadeError)
    def refused(error: LipshadeError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> tuple[dict[str, str], int]:
        reasons = {
            413: f"the file is larger than {(request.max_content_length or 0) // 10**6} MB; use a smaller one",
            500: "the studio failed; the terminal that runs it says why",
        }
        status = error.code or 500
        return {"error": reasons.get(status, error.name)}, status
