"""What the routes take and return, as OpenAPI describes it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from textloc.options import MethodName


class Choices(BaseModel):
    """The query of a route that takes a photo."""

    model_config = ConfigDict(extra="forbid")

    method: MethodName | None = Field(None, description="Default: the server's method.")
    min_score: float | None = Field(None, ge=0, le=1, description="The least score of a word.")
    page: int = Field(0, ge=0, description="The page of a multi-page TIFF, from 0.")


class Line(BaseModel):
    """An outline in pixels of the upright photo, clockwise from the text's top left."""

    polygon: list[tuple[float, float]]
    score: float


class Word(Line):
    """A word, and the index of its line."""

    line: int


class Result(BaseModel):
    """The text in a photo, in reading order. Only a multi-page TIFF has `page` and `pages`."""

    image: str
    page: int | None = None
    pages: int | None = None
    width: int
    height: int
    words: list[Word]
    lines: list[Line]


class Stage(BaseModel):
    """One step of a method. The picture is a JPEG in a data URI."""

    title: str
    picture: str


class Health(BaseModel):
    """The server's default method and least scores, and how full it is."""

    status: Literal["ok"] = "ok"
    method: MethodName
    min_scores: dict[str, float]
    in_flight: int
    capacity: int


class Failure(BaseModel):
    """Why a request was refused."""

    error: str
