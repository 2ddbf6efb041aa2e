/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Gives each mark a row, on which no slices overlap. */
#pragma once

#include "views/timeline/mark.h"

#define MAX_ROWS 4096

/* All zeros is empty. */
struct rows {
	json_t *groups; /* by name: its number, and its tracks' rows */
	u32 group_count;
	u32 row_count;
};

struct row {
	u32 group; /* both count from 1 */
	u32 number;
	bool new_group;
	bool is_new;
	size_t lane; /* slices that overlap, as waits do, spread over further rows of their track */
};

/* false when there is no room. */
bool rows_place(struct rows *rows, const char *group, const struct mark *mark, struct row *row);
void rows_free(struct rows *rows);

/* "fragment waits (2)" */
void rows_title(const struct row *row, const struct mark *mark, char *out, size_t size);

/* Rows are numbered as they first appear, so this is what keeps the engines on top. */
#define ENGINE_RANKS 4
int rows_rank(const struct mark *mark);
