from itertools import pairwise
from random import Random

import pytest

from textloc.synthesis import layouts
from textloc.synthesis.blocks import Brief
from textloc.synthesis.lettering import Lettering
from textloc.synthesis.scripts import SCRIPTS


@pytest.fixture
def blocks(make_generator):
    def make(layout, script, listed=()):
        shelf = make_generator(script).fonts[script]
        lettering = Lettering(Random(0), SCRIPTS[script], shelf, listed, 20)
        sources = [lambda: lettering] * 2
        return [layout(Brief(Random(seed), 16, 300, 200, *sources)) for seed in range(20)]

    return make


def test_a_grid_holds_lone_characters_at_least_their_height_apart(blocks):
    for block in blocks(layouts.grid, "digits"):
        cells = [cell for [cell] in block.rows]
        assert len(cells) >= 9
        assert sum(len(cell.text) == 1 for cell in cells) > 0.8 * len(cells)
        gaps = [b.box[0] - a.box[2] for a, b in pairwise(cells) if b.box[0] > a.box[2]]
        assert min(gaps) > block.text_height


@pytest.mark.parametrize("script", ["cjk", "thai"])
def test_prose_without_spaces_is_one_word_a_row(blocks, script):
    rows = [row for block in blocks(layouts.paragraph, script) for row in block.rows]
    assert {len(row) for row in rows} == {1}
    assert max(len(word.text) for [word] in rows) > 12


@pytest.mark.parametrize("layout", [layouts.paragraph, layouts.stacked])
def test_the_users_words_are_never_run_together(blocks, layout):
    made = blocks(layout, "cjk", ["中国", "公店"])
    assert {word.text for block in made for row in block.rows for word in row} == {"中国", "公店"}


def test_columns_run_from_right_to_left_and_stay_in_their_block(blocks):
    made = blocks(layouts.stacked, "cjk")
    assert max(len(block.rows) for block in made) > 2
    for block in made:
        columns = [column for [column] in block.rows]
        assert all(right.box[0] > left.box[2] for right, left in pairwise(columns))
        for _, (x0, y0, x1, y1) in (stamp for column in columns for stamp in column.stamps):
            assert min(x0, y0) > -1e-6 and x1 < block.width + 1e-6 and y1 < block.height + 1e-6
