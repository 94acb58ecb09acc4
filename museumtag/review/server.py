"""The local server behind the review page. It answers only this machine, and only at a secret address."""

import logging
import secrets
import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import waitress
from flask import Blueprint, Flask, Response, abort, request

from museumtag.errors import MuseumtagError
from museumtag.images.decode import UnreadablePicture
from museumtag.report.page import render_page
from museumtag.review.cards import Cards
from museumtag.review.desk import Choice, Desk
from museumtag.review.selection import select
from museumtag.review.terms import Terms

HOST = "127.0.0.1"
_LARGEST_REQUEST = 8_000_000
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STATES = ("accepted", "edited", "rejected", "unreviewed")


def serve(desk: Desk, port: int, ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `ready` is given the page's address; port 0 takes any free one."""
    # Other accounts on a shared machine can reach the port too, but cannot guess this.
    secret = secrets.token_urlsafe(16)
    logging.getLogger("waitress").setLevel(logging.ERROR)  # it warns whenever a grid's pictures queue up
    try:
        server: Any = waitress.create_server(
            create_app(desk, secret), host=HOST, port=port, threads=8, max_request_body_size=_LARGEST_REQUEST
        )
    except OSError as error:
        raise MuseumtagError(
            f"Port {port} cannot be used: {error.strerror}. Leave out --port, or try another."
        ) from None
    ready(f"http://{HOST}:{server.effective_port}/{secret}/")
    server.run()


def create_app(desk: Desk, secret: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    # Refusing other host names stops a site that points its own name at this machine.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]
    app.register_blueprint(_routes(desk), url_prefix=f"/{secret}")

    @app.before_request
    def refuse_other_sites() -> None:
        own_origin = request.origin in (None, request.host_url.rstrip("/"))
        own_page = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        # A link in an editor or a notebook may open the page itself.
        opening = request.endpoint == "review.page" and request.headers.get("Sec-Fetch-Dest") == "document"
        if not own_origin or not (own_page or opening):
            abort(403)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(404)
    def point_to_the_terminal(error: Exception) -> tuple[str, int]:
        return "Open the whole address that museumtag review printed. It is new at every start.", 404

    return app


def _routes(desk: Desk) -> Blueprint:
    routes, run, cards = Blueprint("review", __name__), desk.run, Cards(desk)
    terms = cache(lambda column: Terms(run, column))
    one_at_a_time = threading.Lock()

    def at_the_desk(answer: Callable[[], dict[str, Any]]) -> Callable[[], tuple[dict[str, Any], int]]:
        @wraps(answer)
        def route() -> tuple[dict[str, Any], int]:
            with one_at_a_time:
                try:
                    desk.refresh()
                    return answer() | {"counts": dict(desk.counts)}, 200
                except MuseumtagError as error:
                    return {"error": str(error)}, 422
                except OSError as error:
                    return {"error": f"Nothing was saved. {error.filename or run.folder}: {error.strerror}."}, 500
                except (LookupError, TypeError, ValueError):
                    return {"error": "The page sent something unexpected. Reload it."}, 400

        return route

    def position(given: Any) -> int:
        return range(len(run.items)).index(int(given))

    @routes.get("/")
    def page() -> str:
        source = run.catalog.path.name if run.collection else run.folder.resolve().name
        return render_page("review.html", source, data={"kind": run.kind, "folder": str(run.folder)})

    @routes.get("/selection")
    @at_the_desk
    def selection() -> dict[str, Any]:
        return select(desk, request.args)

    @routes.get("/cards")
    @at_the_desk
    def shown() -> dict[str, Any]:
        card = cards.brief if "brief" in request.args else cards.full
        return {"cards": [card(position(item)) for item in request.args["items"].split()]}

    @routes.get("/completions")
    @at_the_desk
    def completions() -> dict[str, Any]:
        column = run.items[position(request.args["item"])].suggestion.column
        return {"completions": terms(column).complete(request.args["typed"])}

    @routes.post("/decide")
    @at_the_desk
    def decide() -> dict[str, Any]:
        choices = [
            Choice(position(c["item"]), c["state"], tuple(c["shown"]), str(c.get("value", ""))) for c in request.json
        ]
        if any(choice.state not in _STATES for choice in choices):
            abort(400)
        action, stale = desk.decide(choices)
        return {"action": action, "stale": stale}

    @routes.post("/undo")
    @at_the_desk
    def undo() -> dict[str, Any]:
        return {"stale": desk.undo(int(request.json["action"]))}

    @routes.get("/pictures/<int:place>")
    def picture(place: int) -> Response:
        try:
            content = cards.jpeg(place)
        except (IndexError, UnreadablePicture):
            abort(404)
        return Response(content, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=600"})

    return routes
