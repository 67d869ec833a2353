"""Draws the example picture. Needs Debian's fonts-noto-core and fonts-dejavu-core."""

import math
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 1100, 680
OUTPUT = Path(__file__).parents[1] / "src" / "textloc" / "web" / "example.jpg"


def write(board, position, text, family, size, colour):
    font = ImageFont.truetype(f"{family}-Bold.ttf", size)
    ImageDraw.Draw(board).text(position, text, colour, font, anchor="mm")


def sign(size, fill, ink, rows):
    board = Image.new("RGBA", size)
    pen = ImageDraw.Draw(board)
    pen.rounded_rectangle((0, 0, size[0] - 1, size[1] - 1), 18, fill)
    pen.rounded_rectangle((10, 10, size[0] - 11, size[1] - 11), 12, outline=ink, width=4)
    for y, text, family, height in rows:
        write(board, (size[0] / 2, y), text, family, height, ink)
    return board


def badge():
    board = Image.new("RGBA", (400, 400))
    ImageDraw.Draw(board).ellipse((0, 0, 399, 399), "#f4ead2", "#5a2d14", 10)
    for index, letter in enumerate("FILTER COFFEE"):
        turned = Image.new("RGBA", board.size)
        write(turned, (200, 56), letter, "DejaVuSans", 52, "#5a2d14")
        board.alpha_composite(turned.rotate(90 - 15 * index, Image.Resampling.BICUBIC))
    write(board, (200, 270), "OPEN", "DejaVuSans", 70, "#b3261e")
    return board


def hang(scene, board, corners):
    width, height = board.size
    flat = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    matrix = cv2.getPerspectiveTransform(flat, np.float32(corners))
    warped = cv2.warpPerspective(np.asarray(board), matrix, (WIDTH, HEIGHT))
    alpha = warped[..., 3:] / 255
    shadow = cv2.GaussianBlur(np.roll(alpha, (10, 8), (0, 1)), (0, 0), 7)[..., None]
    scene[:] = scene * (1 - 0.55 * shadow) * (1 - alpha) + warped[..., :3] * alpha


def brick_wall(random):
    wall = np.full((HEIGHT, WIDTH, 3), (168, 158, 146), float)
    for row in range(math.ceil(HEIGHT / 40)):
        for x in range(-55 * (row % 2), WIDTH, 110):
            colour = np.array([158, 88, 66]) * random.uniform(0.8, 1.15)
            wall[40 * row : 40 * row + 35, max(x, 0) : x + 105] = colour
    return wall + cv2.GaussianBlur(random.normal(0, 45, wall.shape[:2]), (0, 0), 2)[..., None]


def main():
    random = np.random.default_rng(0)
    scene = brick_wall(random)
    station = [
        (70, "ಬೆಂಗಳೂರು ನಗರ", "NotoSansKannada", 68),
        (165, "रेलवे स्टेशन", "NotoSansDevanagari", 60),
        (250, "Railway Station", "NotoSans", 62),
    ]
    towns = [
        (62, "சென்னை", "NotoSansTamil", 52),
        (142, "హైదరాబాద్", "NotoSansTelugu", 54),
        (222, "കൊച്ചി", "NotoSansMalayalam", 54),
    ]
    notice = [(48, "Platform 2", "NotoSans", 44), (104, "Mind the step", "NotoSans", 28)]
    spine = [(50, "TICKETS", "DejaVuSans", 54)]
    for board, corners in [
        (
            sign((640, 320), "#f6c915", "#171717", station),
            [(50, 50), (660, 28), (664, 346), (52, 330)],
        ),
        (
            sign((380, 290), "#0d5c3a", "white", towns),
            [(60, 385), (400, 396), (398, 656), (62, 630)],
        ),
        (
            sign((320, 150), "#14418f", "white", notice),
            [(470, 470), (770, 418), (795, 560), (495, 612)],
        ),
        (
            sign((340, 100), "#f2f2ee", "#222222", spine),
            [(985, 360), (985, 650), (900, 650), (900, 360)],
        ),
        (badge(), [(735, 30), (1045, 38), (1040, 335), (735, 340)]),
    ]:
        hang(scene, board, corners)
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    scene *= (1.06 - 0.3 * np.hypot(x / WIDTH - 0.35, y / HEIGHT - 0.2) ** 2)[..., None]
    scene = cv2.GaussianBlur(scene, (0, 0), 0.6) + random.normal(0, 2, scene.shape)
    Image.fromarray(scene.clip(0, 255).astype(np.uint8)).save(OUTPUT, quality=82)


if __name__ == "__main__":
    main()
