/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The terminal, through ncursesw: it paints a grid and reads keys. There is one at most. */
#pragma once

#include "views/top/grid.h"

#define TERMINAL_NO_KEY (-1)

/* Whether stdout is a terminal that can address its cursor. */
bool terminal_is_usable(void);

/* Takes the screen, until terminal_close(). Call signals_catch() first. */
int terminal_open(void);
void terminal_close(void);

/* Readable when there is a key, a new size or a signal. */
int terminal_fd(void);

/* A byte, an enum press, or TERMINAL_NO_KEY. A terminal that has hung up gives PRESS_QUIT. */
int terminal_key(void);

/* Makes `grid` blank, at the terminal's size and in its character set. */
int terminal_prepare(struct grid *grid);
void terminal_paint(const struct grid *grid);
