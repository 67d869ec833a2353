"""The workers behind the HTTP routes, and the bound on the work in flight."""

import asyncio
import base64
from dataclasses import asdict, replace
from typing import Any

from fastapi import HTTPException, Request

from textloc.batch.pool import Pool
from textloc.batch.worker import Worker, WorkerDiedError
from textloc.errors import ImageError, TextlocError
from textloc.options import Options
from textloc.web import uploads
from textloc.web.schemas import Choices

Headers = dict[str, str]


class Service:
    """A process for each of `options.threads`, loaded and ready. Close it when done.

    Args:
        queue: how many requests may wait while every worker is busy.
        seconds: how long one photo may take.
    """

    def __init__(self, options: Options, *, queue: int = 16, seconds: int = 120) -> None:
        self.method, self.capacity, self.in_flight = options.method, options.threads + queue, 0
        arguments = [asdict(replace(options, threads=1)), seconds]
        workers = [Worker("textloc.web.jobs:Jobs", arguments) for _ in range(options.threads)]
        self._pool, self._seconds = Pool(workers), seconds
        try:
            ready = [self._pool.submit(Worker.ask, "min_scores") for _ in workers]
            self.min_scores: dict[str, float] = [future.result() for future in ready][-1]
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """End the workers."""
        self._pool.close()

    async def run(self, job: str, request: Request, choices: Choices) -> tuple[bytes, Headers]:
        """The body and headers that the job makes of the request's photo."""
        uploads.check_size(int(request.headers.get("content-length", 0)))
        # Before the body is read, so that a refused request costs neither memory nor disk.
        if self.in_flight >= self.capacity:
            raise HTTPException(503, "the server is busy; try again", {"Retry-After": "1"})
        self.in_flight += 1
        try:
            async with uploads.received(request) as (name, photo):
                body, headers = await self._ask(job, name, photo, choices)
            return base64.b64decode(body), headers
        except OSError as error:
            raise HTTPException(507, f"the upload cannot be stored: {error.strerror}") from error
        finally:
            self.in_flight -= 1

    async def _ask(self, job: str, name: str, photo: str, choices: Choices) -> Any:
        request = job, name, photo, choices.model_dump()
        try:
            return await asyncio.wrap_future(self._pool.submit(Worker.ask, *request))
        except WorkerDiedError as error:
            cause = f"it crashed its worker, or took more than {self._seconds} seconds"
            raise HTTPException(500, f"{name}: {cause}") from error
        except TextlocError as error:
            cause = str(error).replace(f"{photo}: ", "")
            too_large = isinstance(error, ImageError) and "megapixels" in cause
            raise HTTPException(413 if too_large else 422, f"{name}: {cause}") from error
