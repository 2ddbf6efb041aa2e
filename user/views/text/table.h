/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Text for a terminal of 80 columns: aligned tables and wrapped lines. All text may be hostile. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "util/log.h"

#define TABLE_MAX_COLUMNS 8

struct table_row {
	char *cells[TABLE_MAX_COLUMNS];
	int count;
};

/* Start from { .names = N }: the first N columns are aligned left, and cut if they must be. */
struct text_table {
	int names;
	struct table_row *rows;
	size_t row_count;
	bool failed;
};

/* Starts a row with its first cell. A row with no other cell may run across the page. */
void table_row(struct text_table *table, const char *format, ...) PRINTF_LIKE(2);
void table_cell(struct text_table *table, const char *format, ...) PRINTF_LIKE(2);

/* Writes the rows, if any, and an empty line. Leaves the table empty. */
int table_write(FILE *file, struct text_table *table);

/* Writes `lead`, which is empty or ends in a blank, and `text` in lines that start behind it. */
void table_write_wrapped(FILE *file, const char *lead, const char *text);
