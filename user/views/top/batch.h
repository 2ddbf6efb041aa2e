/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* One interval for a pipe: as text, CSV or a dump. The caller checks the stream. */
#pragma once

#include "views/top/view.h"

/* The overview, with every row. `width` is the most that a line may take. */
int batch_write_text(FILE *file, const struct scene *scene, const struct view *view, int width);

/* The table's rows, after a heading if this is the scene's first interval. */
int batch_write_csv(FILE *file, const struct scene *scene, const struct view *view);

/* The interval, less the processes that are not shown. */
int batch_write_json(FILE *file, struct scene *scene, const struct view *view);
