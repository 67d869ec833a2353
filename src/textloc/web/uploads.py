"""Receiving a photo into a file, within limits on its size and on the time that it takes."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import BinaryIO

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect
from starlette.types import Message

MAX_UPLOAD_BYTES = 50_000_000
# A stalled upload would otherwise hold its place in the queue for ever.
IDLE_SECONDS, TOTAL_SECONDS = 20.0, 300.0
_FORM_ALLOWANCE = 2**16

_BINARY = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _BINARY}, "required": ["file"]}
OPENAPI_BODY = {
    "requestBody": {
        "required": True,
        "description": "One photo of at most 50 MB: a file in a form, or the whole body.",
        "content": {
            "multipart/form-data": {"schema": _FORM},
            "application/octet-stream": {"schema": _BINARY},
        },
    }
}


def check_size(size: int, allowance: int = _FORM_ALLOWANCE) -> None:
    """Refuse a body of this size, if it is too large even with a form around the photo."""
    if size > MAX_UPLOAD_BYTES + allowance:
        raise HTTPException(413, f"the upload is more than {MAX_UPLOAD_BYTES / 1e6:g} MB")


@asynccontextmanager
async def received(request: Request) -> AsyncIterator[tuple[str, str]]:
    """The name that the client gives its photo, and a private file that holds it for the block."""
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    descriptor, path = tempfile.mkstemp(prefix="textloc-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            try:
                async with asyncio.timeout(TOTAL_SECONDS):
                    name = await (_from_form if is_form else _from_body)(_limited(request), file)
            except TimeoutError, ClientDisconnect:
                raise HTTPException(408, "the upload stalled") from None
            check_size(file.tell(), allowance=0)
        yield name or "upload", path
    finally:
        Path(path).unlink()


def _limited(request: Request) -> Request:
    """The request, counting its body as it comes: a chunked one states no length."""
    count = 0

    async def receive() -> Message:
        nonlocal count
        async with asyncio.timeout(IDLE_SECONDS):
            message = await request.receive()
        count += len(message.get("body", b""))
        check_size(count)
        return message

    return Request(request.scope, receive)


async def _from_body(request: Request, file: BinaryIO) -> None:
    async for chunk in request.stream():
        file.write(chunk)


async def _from_form(request: Request, file: BinaryIO) -> str | None:
    async with request.form(max_files=1, max_fields=8) as form:
        match form.multi_items():
            case [(_, UploadFile() as upload)]:
                while chunk := await upload.read(2**20):
                    file.write(chunk)
                return upload.filename
    raise HTTPException(400, "the form must hold one file and no more; choices go in the query")
