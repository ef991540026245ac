"""The studio's server. It keeps what it is sent in memory alone."""

import logging
import mimetypes
import secrets
import socket
from pathlib import Path

import flask
from werkzeug.serving import BaseWSGIServer

from .. import pages
from ..catalogs.grids import table_bytes
from ..errors import LipshadeError
from .guards import guard
from .mirror import mirror_routes
from .photo_routes import photo_routes
from .shade_routes import Shop, shade_routes
from .threads import ThreadReusingServer


def open_server(port: int, catalog: Path | None) -> tuple[BaseWSGIServer, str]:
    """On loopback. The address holds a secret, so that neither other users nor other sites can use the server."""
    secret = secrets.token_urlsafe(16)
    app = _app(secret, Shop(table_bytes(catalog), catalog.name) if catalog else None)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise LipshadeError(f"cannot use port {port}: {error.strerror}; choose another, or leave it out") from error
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # its lines would show the secret and file names
    with listener:
        port = listener.getsockname()[1]
        server = ThreadReusingServer("127.0.0.1", port, app, fd=listener.fileno())
    return server, f"http://127.0.0.1:{port}/{secret}/"


def _app(secret: str, shop: Shop | None) -> flask.Flask:
    app = flask.Flask(__name__, static_url_path=f"/{secret}/static")
    guard(app)
    for routes in _page_routes(), photo_routes(), shade_routes(shop), mirror_routes():
        app.register_blueprint(routes, url_prefix=f"/{secret}")
    return app


def _page_routes() -> flask.Blueprint:
    routes = flask.Blueprint("page", __name__)
    # Windows' registry may call scripts plain text, and browsers refuse such modules.
    mimetypes.add_type("text/javascript", ".js")

    @routes.get("/")
    def page() -> flask.Response:
        return flask.current_app.send_static_file("index.html")

    @routes.get("/search.js")
    def search() -> flask.Response:
        return flask.send_file(Path(pages.__file__).with_name("search.js"))

    return routes
