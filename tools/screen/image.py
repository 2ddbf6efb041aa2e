# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
"""Draws what `tmux capture-pane -e -N` printed, as a terminal would."""

import re
import unicodedata
from typing import Any, Iterator, NamedTuple

from PIL import Image, ImageDraw, ImageFont  # type: ignore[import]

Colour = tuple[int, int, int]

FONTS = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono{}.ttf"
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, MARGIN = 13, 8, 16, 8
THEMES: dict[str, tuple[Colour, Colour]] = {
    "dark": ((220, 222, 226), (22, 24, 29)),
    "light": ((24, 24, 24), (255, 255, 255)),
}
BASIC = [(0, 0, 0), (205, 0, 0), (0, 175, 0), (205, 205, 0), (0, 0, 238), (205, 0, 205),
         (0, 190, 190), (229, 229, 229)]
SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}


class Cell(NamedTuple):
    x: int
    y: int
    character: str
    ink: Colour
    paper: Colour
    bold: bool


def palette(number: int) -> Colour:
    if number < 16:
        return BASIC[number % 8]
    if number >= 232:
        return (8 + 10 * (number - 232),) * 3
    red, green, blue = (step and 55 + 40 * step for step in
                        ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6))
    return red, green, blue


def cells(capture: str, theme: str) -> Iterator[Cell]:
    default = THEMES[theme]
    colours, bold, reverse, x, y = list(default), False, False, 0, 0
    for match in re.finditer(r"\x1b\[([\d;]*)m|(.)", capture, re.S):
        codes = [] if match[2] else [int(code or 0) for code in match[1].split(";")]
        while codes:
            code = codes.pop(0)
            if code == 0:
                colours, bold, reverse = list(default), False, False
            elif code in (1, 22):
                bold = code == 1
            elif code in (7, 27):
                reverse = code == 7
            elif 30 <= code <= 49:
                side, number = divmod(code - 30, 10)
                if number == 8:
                    colours[side], codes = palette(codes[1]), codes[2:]
                else:
                    colours[side] = default[side] if number == 9 else palette(number)
        if match[2] == "\n":
            x, y = 0, y + 1
        elif match[2]:
            yield Cell(x, y, match[2], colours[reverse], colours[not reverse], bold)
            x += 2 if unicodedata.east_asian_width(match[2]) in "WF" else 1


def draw_cell(draw: Any, cell: Cell, font: Any) -> None:
    """Blocks and lines are drawn to fill their cell exactly, as good terminals do."""
    left, top = MARGIN + cell.x * CELL_WIDTH, MARGIN + cell.y * CELL_HEIGHT
    right, bottom = left + CELL_WIDTH - 1, top + CELL_HEIGHT - 1
    middle = (left + CELL_WIDTH // 2, top + CELL_HEIGHT // 2)
    code = ord(cell.character)
    draw.rectangle((left, top, right, bottom), cell.paper)
    if "▁" <= cell.character <= "█":
        draw.rectangle((left, bottom + 1 - (code - 0x2580) * CELL_HEIGHT // 8, right, bottom),
                       cell.ink)
    elif "▉" <= cell.character <= "▏":
        draw.rectangle((left, top, left - 1 + (0x2590 - code) * CELL_WIDTH // 8, bottom), cell.ink)
    elif share := SHADES.get(cell.character):
        draw.rectangle((left, top, right, bottom), tuple(
            round(ink * share + paper * (1 - share)) for ink, paper in zip(cell.ink, cell.paper)))
    elif cell.character in "─│└":
        draw.line([(left, middle[1]) if cell.character == "─" else (middle[0], top), middle,
                   (middle[0], bottom) if cell.character == "│" else (right, middle[1])], cell.ink)
    else:
        draw.text((left, top), cell.character, cell.ink, font)


def render(capture: str, width: int, height: int, theme: str = "dark") -> Any:
    """Gives a PIL image."""
    image = Image.new("RGB", (width * CELL_WIDTH + 2 * MARGIN, height * CELL_HEIGHT + 2 * MARGIN),
                      THEMES[theme][1])
    fonts = [ImageFont.truetype(FONTS.format(face), FONT_SIZE) for face in ("", "-Bold")]
    draw = ImageDraw.Draw(image)
    for cell in cells(capture, theme):
        draw_cell(draw, cell, fonts[cell.bold])
    return image
