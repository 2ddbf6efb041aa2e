/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Puts a grid on the terminal that ncurses has opened, with that terminal's terminfo strings. */
#pragma once

#include "views/top/grid.h"

/* Whether the terminal can move its cursor anywhere. */
bool painter_can_use(const char *term);

void painter_open(void);

/* Sends what differs from the grid painted last. */
void painter_paint(const struct grid *grid);

/* Frees that grid: the screen is blank now, or closed. */
void painter_forget(void);
