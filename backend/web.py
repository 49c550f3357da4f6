"""The Flask side: workspaces, response headers, the upload route and the health check."""

import secrets
from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import cache

from flask import Flask, Response, request, session
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge

from analysis.errors import InputError
from analysis.reading.limits import MAX_FILE_BYTES
from backend import jobs, uploads
from backend.storage import database

TOO_LARGE = (
    f"The file is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. "
    "Keep only the part that you need."
)


def current_owner() -> str:
    """The workspace of the browser that sent this request."""
    if "owner" not in session:
        session["owner"] = secrets.token_urlsafe(24)
        session.permanent = True
    return str(session["owner"])


def configure(server: Flask, script_hashes: Callable[[], Iterable[str]]) -> None:
    with database() as db:
        server.secret_key = db.execute("SELECT value FROM secret").fetchone()[0]
    server.config.update(
        SESSION_COOKIE_NAME="epiloupe",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),  # the most that browsers allow
        MAX_CONTENT_LENGTH=10_000_000,
    )

    @cache
    def policy() -> str:
        """Asked for late: Dash adds inline scripts of its own at the first request."""
        return (
            f"default-src 'self'; script-src 'self' {' '.join(script_hashes())}; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
            "worker-src 'self' blob:; frame-ancestors 'self'"
        )

    @server.after_request
    def finish(response: Response) -> Response:
        if response.mimetype == "text/html":
            # Set with the page, before its parallel requests could each start a workspace.
            current_owner()
            session.modified = True
        response.headers["Content-Security-Policy"] = policy()
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        jobs.start_warm_up()
        return response

    server.add_url_rule(
        "/api/uploads/<any(table, boundaries):kind>", None, _upload, methods=["PUT"]
    )
    server.add_url_rule("/health", None, _health)


def _upload(kind: str) -> ResponseReturnValue:
    request.max_content_length = MAX_FILE_BYTES
    try:
        if kind == "table" and request.mimetype == "multipart/form-data":
            parts = {part.filename or "": part.stream for part in request.files.getlist("files")}
            file = uploads.store_together(current_owner(), parts)
        else:
            name = request.args.get("name", "")
            file = uploads.store(current_owner(), kind, name, request.stream)
    except InputError as error:
        return {"error": error.message}, 415
    except RequestEntityTooLarge:
        return {"error": TOO_LARGE}, 413
    return {"id": file.id}, 201


def _health() -> ResponseReturnValue:
    with database() as db:
        db.execute("SELECT 1 FROM jobs LIMIT 1")
    return {"status": "ok"}
