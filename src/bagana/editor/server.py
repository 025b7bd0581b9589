"""The editor's web application and its server, which listens on localhost only."""

import secrets
import socket
from collections.abc import Callable
from importlib.resources import files
from threading import Event, Thread
from typing import Any
from urllib.parse import quote

from attrs import asdict
from flask import Flask, Response, abort, redirect, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.serving import WSGIRequestHandler, make_server

from bagana.core import limits
from bagana.core.errors import BaganaError
from bagana.editor.session import Sender, Session
from bagana.editor.store import StaleError
from bagana.editor.uploads import Upload
from bagana.editor.view import shell

HOST = "127.0.0.1"
_BASE_POLICY = "default-src 'none'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
_EDITOR_POLICY = (
    f"{_BASE_POLICY}; script-src 'self'; style-src 'self'; connect-src 'self'; form-action 'none'"
)
# A tunebook is a page that stands alone, with its script and styles inside it.
_TUNEBOOK_POLICY = f"{_BASE_POLICY}; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Stated here because the system's MIME table, on Windows, may call JavaScript plain text.
_TYPES = {"js": "text/javascript", "css": "text/css"}
_SHARED = ("player.js", "page.css")
_REFUSAL = "This page needs the whole address that bagana edit printed when it last started.\n"
# Room for a form's other fields, and for the header of each part.
_OTHER_FIELDS, _HEADER_BYTES = 20, 1_000


def application(session: Session, host: str, secret: str, tickets: list[str]) -> Flask:
    """The page and its requests, under `/secret/`. A ticket redirects there, once."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_FORM_PARTS"] = parts = limits.UPLOAD_FILES.most + _OTHER_FIELDS
    app.config["MAX_CONTENT_LENGTH"] = limits.UPLOAD_BYTES.most + parts * _HEADER_BYTES
    own = files("bagana.editor") / "static"
    assets = {file.name: file for file in own.iterdir() if file.name.endswith(tuple(_TYPES))}
    assets |= {name: files("bagana.report") / "templates" / name for name in _SHARED}

    @app.before_request
    def guard() -> ResponseReturnValue | None:
        given = request.path.split("/")[1].encode()
        origin = request.headers.get("Origin", f"http://{host}")
        if request.headers.get("Host") == host and origin == f"http://{host}":
            if secrets.compare_digest(given, secret.encode()):
                return None
            if tickets and secrets.compare_digest(given, tickets[0].encode()):
                tickets.clear()
                return redirect(f"/{secret}/")
        return Response(_REFUSAL, 403, mimetype="text/plain")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Content-Security-Policy", _EDITOR_POLICY)
        return response

    @app.errorhandler(BaganaError)
    def explain(error: BaganaError) -> ResponseReturnValue:
        """A refusal is an ordinary response, whose message the page shows."""
        return {"problem": str(error)}

    @app.errorhandler(MemoryError)
    def out_of_memory(_: MemoryError) -> ResponseReturnValue:
        return {"problem": "The computer ran out of memory. Try fewer tunes, or shorter ones."}

    @app.errorhandler(RequestEntityTooLarge)
    def refuse(_: RequestEntityTooLarge) -> ResponseReturnValue:
        most = f"{limits.UPLOAD_FILES.most:,} files and {limits.UPLOAD_BYTES.most:,} bytes"
        return {"problem": f"That is too much to send at once. The limits are {most}."}, 413

    @app.get(f"/{secret}/")
    def page() -> ResponseReturnValue:
        return shell()

    @app.get(f"/{secret}/static/<name>")
    def asset(name: str) -> ResponseReturnValue:
        if name not in assets:
            abort(404)
        return Response(assets[name].read_bytes(), mimetype=_TYPES[name.rpartition(".")[2]])

    @app.get(f"/{secret}/status")
    def status() -> ResponseReturnValue:
        job = session.job
        work = job and {**asdict(job.latest), "idle": job.is_background}
        has_news = bool(session.startup_messages)
        return {"revision": session.store.revision, "work": work, "news": has_news}

    @app.get(f"/{secret}/view")
    def current_view() -> ResponseReturnValue:
        shown, damage = session.view(request.args)
        messages, session.startup_messages = session.startup_messages, ()
        return {
            "view": shown,
            "damage": damage,
            "remarks": [m for m in messages if m not in damage],
        }

    @app.post(f"/{secret}/do/<name>")
    def do(name: str) -> ResponseReturnValue:
        sent = request.files.getlist("files")
        limits.UPLOAD_FILES.check(len(sent))
        uploads = [Upload(file.filename, file.read()) for file in sent if file.filename]
        limits.UPLOAD_BYTES.check(sum(len(upload.data) for upload in uploads))
        revision = request.args.get("revision", -1, int)
        answer: dict[str, Any]
        try:
            answer = {"remarks": session.do(name, revision, request.form, uploads, _sender())}
        except BaganaError as error:
            answer = {"problem": str(error), "stale": isinstance(error, StaleError)}
        shown, damage = session.view(request.args)
        return answer | {"view": shown, "damage": damage}

    @app.post(f"/{secret}/cancel")
    def cancel() -> ResponseReturnValue:
        return {"remarks": session.cancel(request.form.get("jobs", "").split())}

    @app.post(f"/{secret}/download")
    def file() -> ResponseReturnValue:
        name, content = session.download(request.form, _sender())
        response = send_file(content, mimetype="application/octet-stream")
        response.headers["File"] = quote(name)
        return response

    @app.get(f"/{secret}/tunebook")
    def tunebook() -> ResponseReturnValue:
        fields = {"what": request.args.get("what", ""), "format": ".html"}
        try:
            _, content = session.download(fields)
        except BaganaError as error:
            return Response(str(error), mimetype="text/plain")
        return Response(content.read(), headers={"Content-Security-Policy": _TUNEBOOK_POLICY})

    return app


def _sender() -> Sender:
    return Sender(request.args.get("tab", ""), request.args.get("job", ""))


class _Unlogged(WSGIRequestHandler):
    """Every address holds the secret, so none is written to the terminal."""

    def log(self, type: str, message: str, *args: Any) -> None:
        pass


def serve(session: Session, wants_tunes: bool) -> tuple[str, str, Callable[[], None]]:
    """Start on a free port. Returns the address, a single-use address, and a function to stop."""
    secret, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    with socket.create_server((HOST, 0)) as listener:
        port = listener.getsockname()[1]
        app = application(session, f"{HOST}:{port}", secret, [ticket])
        server = make_server(
            HOST, port, app, threaded=True, request_handler=_Unlogged, fd=listener.fileno()
        )
    has_begun = Event()
    Thread(target=session.warm_up, args=(wants_tunes, has_begun), daemon=True).start()
    has_begun.wait()
    Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()

    def stop() -> None:
        session.cancel()
        server.shutdown()

    return f"http://{HOST}:{port}/{secret}/", f"http://{HOST}:{port}/{ticket}", stop
