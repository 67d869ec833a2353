"""The routes, and running them."""

import socket
from collections.abc import Awaitable, Callable
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from textloc.errors import OptionError
from textloc.web.schemas import Choices, Failure, Health, Result, Stage
from textloc.web.service import Service
from textloc.web.uploads import OPENAPI_BODY

_HERE = Path(__file__).parent
_JSON = "application/json"
# Each takes a photo, and is done by the function of its name in `jobs`.
_ROUTES: dict[str, tuple[str, str, Any]] = {
    "detect": ("The words and lines", _JSON, Result),
    "mask": ("The pixels of the letters, white on black", "image/png", None),
    "crops": ("Each word, straightened", "application/zip", None),
    "redact": ("The photo with its text covered", "image/*", None),
    "stages": ("A picture of each of the method's steps", _JSON, list[Stage]),
    "preview": ("The photo, upright and reduced, as any browser can show it", "image/jpeg", None),
}
_FAILURES = {
    400: "The form does not hold exactly one file",
    413: "More than 50 MB or 250 megapixels",
    422: "Not a usable photo, or a bad query",
    503: "Too many requests in flight; try again",
}
_PAGE_POLICY = "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'"


def create_app(service: Service) -> FastAPI:
    """The ASGI application."""
    # FastAPI's documentation pages load their scripts from the internet.
    app = FastAPI(title="textloc", version=version("textloc"), docs_url=None, redoc_url=None)
    failures: dict[int | str, Any] = {
        status: {"description": text, "model": Failure} for status, text in _FAILURES.items()
    }
    query = [
        {"name": name, "in": "query", "description": schema.pop("description"), "schema": schema}
        for name, schema in Choices.model_json_schema()["properties"].items()
    ]
    for job, (summary, media_type, model) in _ROUTES.items():
        success = {"model": model} if model else {"content": {media_type: {}}}
        app.post(
            f"/{job}",
            summary=summary,
            operation_id=job,
            response_class=JSONResponse if model else Response,
            responses={200: success, **failures},
            openapi_extra={"parameters": query, **OPENAPI_BODY},
        )(_endpoint(service, job, media_type))

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Answers even when the server is full."""
        return Health.model_validate(service, from_attributes=True)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        policy = {"Content-Security-Policy": _PAGE_POLICY}
        return FileResponse(_HERE / "page/index.html", headers=policy)

    @app.get("/example.jpg", include_in_schema=False)
    async def example() -> Response:
        return FileResponse(_HERE / "example.jpg")

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)

    app.mount("/page", StaticFiles(directory=_HERE / "page"))
    return app


def listen(host: str, port: int) -> socket.socket:
    """A bound socket. Port 0 takes any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise OptionError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    # Or else a reply's body would wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(service: Service, listener: socket.socket) -> None:
    """Answer requests until interrupted, finish those in flight, and close the service."""
    config = uvicorn.Config(create_app(service), log_level="warning", timeout_graceful_shutdown=10)
    with closing(service), listener:
        uvicorn.Server(config).run([listener])


def _endpoint(service: Service, job: str, media_type: str) -> Callable[..., Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        # Checked here: FastAPI's own handling of a query costs a fifth of the server's time.
        try:
            choices = Choices.model_validate(dict(request.query_params))
        except ValidationError as error:
            faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
            raise HTTPException(422, "; ".join(faults)) from error
        content, headers = await service.run(job, request, choices)
        return Response(content, headers=headers, media_type=media_type)

    return endpoint
