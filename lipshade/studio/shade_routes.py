"""Requests about lipsticks and catalogues."""

from typing import Any

import flask

from ..catalogs.names import safe_name
from ..catalogs.products import nearest, parse_catalog
from ..fitting.inverse import fit_photo
from ..lipstick import COLORS, FINISHES, SCALARS, Lipstick
from ..photos.read import decode_photo
from ..swatches.swatch import swatch
from .exchange import for_canvas, posted_json, upload
from .shelf import Shelf

_KEPT, _OWN = 4, "own"  # catalogues; the key of the one that the studio was started with
_PHOTO_NAME = 100  # bytes, so that with a shade's name it stays under the 255 that file systems allow


class Shop:
    def __init__(self, data: bytes, name: str) -> None:
        self._name, self._products = name, parse_catalog(data, name)[0]
        self._numbers = {id(product): n for n, product in enumerate(self._products)}

    def described(self, key: str) -> dict[str, Any]:
        shades = [
            {"title": x.name or x.sku or x.lipstick.color or "clear", "sku": x.sku, "lipstick": vars(x.lipstick)}
            for x in self._products
        ]
        return {"key": key, "name": self._name, "shades": shades, "problems": self._products.problems}

    def nearest(self, lipstick: Lipstick) -> list[dict[str, float]]:
        return [{"number": self._numbers[id(x)], "difference": gap} for x, gap in nearest(lipstick, self._products)]


def shade_routes(own: Shop | None) -> flask.Blueprint:
    routes = flask.Blueprint("shades", __name__)
    shops: Shelf[Shop] = Shelf(_KEPT, "the studio no longer holds this catalogue; load it again")

    def shop(key: str) -> Shop:
        return own if own and key == _OWN else shops[key]

    def lipstick() -> Lipstick:
        return Lipstick.from_json(posted_json())

    @routes.get("/start")
    def start() -> dict[str, Any]:
        finishes = [
            {"name": name, "colored": vars(Lipstick("black", name)), "clear": vars(Lipstick(None, name))}
            for name in FINISHES
        ]
        return {"finishes": finishes, "colors": COLORS, "scalars": SCALARS, "catalog": own and _OWN}

    @routes.post("/lipstick")
    def stored() -> flask.Response:
        return flask.Response(lipstick().to_json(), mimetype="application/json")

    @routes.post("/swatch")
    def smear() -> flask.Response:
        return for_canvas(swatch(lipstick(), size=128))

    @routes.post("/fit")
    def copied() -> dict[str, Any]:
        return vars(fit_photo(decode_photo(*upload())))

    @routes.post("/catalogs")
    def add() -> dict[str, Any]:
        key, added = shops.add(lambda: Shop(*upload()))
        return added.described(key)

    @routes.get("/catalogs/<key>")
    def shades(key: str) -> dict[str, Any]:
        return shop(key).described(key)

    @routes.post("/catalogs/<key>/nearest")
    def like(key: str) -> list[dict[str, float]]:
        return shop(key).nearest(lipstick())

    @routes.get("/file-name")
    def file_name() -> dict[str, str]:
        photo, shade = (flask.request.args.get(part, "") for part in ("photo", "shade"))
        parts = photo.encode()[:_PHOTO_NAME].decode(errors="ignore"), shade
        return {"stem": "-".join(safe_name(part) for part in parts if part)}

    return routes
