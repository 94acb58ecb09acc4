"""The local server behind the review page. It answers only this machine, and only at a secret address."""

import logging
import secrets
import threading
from collections.abc import Callable
from typing import Any

import waitress
from flask import Blueprint, Flask, Response, abort, request, send_from_directory

from museumtag.errors import MuseumtagError
from museumtag.images.decode import UnreadablePicture
from museumtag.review.page import STATIC, render_review_page
from museumtag.review.place import write_place
from museumtag.review.routes import GETS, POSTS, Answer, PageRoutes

HOST = "127.0.0.1"
_LARGEST_REQUEST = 8_000_000
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(routes: PageRoutes, port: int, ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `ready` is given the page's address; port 0 takes any free one."""
    # Other accounts on a shared machine can reach the port too, but cannot guess this.
    secret = secrets.token_urlsafe(16)
    logging.getLogger("waitress").setLevel(logging.ERROR)  # it warns whenever a grid's pictures queue up
    try:
        server: Any = waitress.create_server(
            create_app(routes, secret), host=HOST, port=port, threads=8, max_request_body_size=_LARGEST_REQUEST
        )
    except OSError as error:
        raise MuseumtagError(
            f"Port {port} cannot be used: {error.strerror}. Leave out --port, or try another."
        ) from None
    ready(f"http://{HOST}:{server.effective_port}/{secret}/")
    server.run()


def create_app(routes: PageRoutes, secret: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    # Refusing other host names stops a site that points its own name at this machine.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]
    app.register_blueprint(_blueprint(routes), url_prefix=f"/{secret}")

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


def _blueprint(routes: PageRoutes) -> Blueprint:
    blueprint, folder = Blueprint("review", __name__), routes.reviewed.folder
    one_at_a_time = threading.Lock()

    def answered(answer: Callable[[], Answer | None]) -> tuple[Answer, int]:
        try:
            return answer() or {}, 200
        except MuseumtagError as error:
            return {"error": str(error)}, 422
        except OSError as error:
            return {"error": f"Nothing was saved. {error.filename or folder}: {error.strerror}."}, 500
        except LookupError, TypeError, ValueError:
            return {"error": "The page sent something unexpected. Reload it."}, 400

    @blueprint.get("/")
    def page() -> str:
        with one_at_a_time:
            answered(routes.refresh)  # the page's first request will say what is wrong
            return render_review_page(routes.session.run.name, routes.data())

    @blueprint.get(f"/<any{GETS}:name>")
    @blueprint.post(f"/<any{POSTS}:name>")
    def ask(name: str) -> tuple[Answer, int]:
        with one_at_a_time:
            if (refreshed := answered(routes.refresh))[1] != 200:
                return refreshed
            if request.args.get("edition", routes.edition) != routes.edition:
                return {"error": "The job has run again since this page was opened. Reload it."}, 409
            body = [request.json] if name in POSTS else []
            return answered(lambda: getattr(routes, name)(request.args, *body))

    @blueprint.post("/place")
    def place() -> tuple[Answer, int]:
        with one_at_a_time:
            return answered(lambda: write_place(folder, request.json))

    @blueprint.get("/static/<name>")
    def static(name: str) -> Response:
        # Windows may have .js on record as plain text, which a browser refuses to run.
        return send_from_directory(STATIC, name, mimetype="text/javascript" if name.endswith(".js") else "text/css")

    @blueprint.get("/pictures/<edition>/<int:number>")
    def picture(edition: str, number: int) -> Response:
        if edition != routes.edition:
            abort(404)
        try:
            content = routes.pictures.jpeg(number)
        except IndexError, UnreadablePicture:
            abort(404)
        return Response(content, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=600"})

    return blueprint
