"""The kinds of block that scenes are made of, and how often each turns up."""

from collections.abc import Callable, Mapping

from textloc.synthesis import clutter, layouts
from textloc.synthesis.blocks import Block, Brief

Layout = Callable[[Brief], Block]
Layouts = Mapping[Layout, float]

STREET: Layouts = {
    layouts.sign: 42,
    layouts.poster: 13,
    layouts.paragraph: 7,
    layouts.curved: 10,
    layouts.lone: 9,
    layouts.spaced: 6,
    layouts.stacked: 5,
    layouts.caption: 5,
    layouts.table: 3,
    layouts.grid: 1,
}
PAGE: Layouts = {
    layouts.paragraph: 6,
    layouts.table: 2,
    layouts.sign: 2,
    layouts.grid: 0.7,
    layouts.stacked: 0.7,
    layouts.lone: 0.5,
}
CLUTTER: Layouts = {clutter.icons: 4, clutter.windows: 2, clutter.bars: 2, clutter.ornament: 2}
SMALL_PRINT = (layouts.paragraph, layouts.table, layouts.grid, layouts.caption)
SIGNBOARDS = (layouts.sign, layouts.poster)
LAYOUTS = {layout.__name__: layout for layout in (*STREET, layouts.badge)}
