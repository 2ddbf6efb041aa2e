// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/text/table.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define CELL_SIZE 1024
#define GAP 2
#define NARROWEST_NAME 12

static void add_cell(struct text_table *table, const char *format, va_list arguments)
{
	struct table_row *row = table->failed ? NULL : &table->rows[table->row_count - 1];
	char text[CELL_SIZE], printable[CELL_SIZE];

	if (!row || row->count == TABLE_MAX_COLUMNS)
		return;
	vsnprintf(text, sizeof(text), format, arguments);
	text_printable(printable, sizeof(printable), text, !text_locale_is_utf8());
	row->cells[row->count] = strdup(printable);
	table->failed = !row->cells[row->count++];
}

void table_row(struct text_table *table, const char *format, ...)
{
	struct table_row *rows = table->rows;
	va_list arguments;

	if (!(table->row_count & (table->row_count - 1)))
		rows = reallocarray(rows, 2 * table->row_count + 1, sizeof(*rows));
	if (!rows) {
		table->failed = true;
		return;
	}
	table->rows = rows;
	rows[table->row_count++] = (struct table_row){ 0 };
	va_start(arguments, format);
	add_cell(table, format, arguments);
	va_end(arguments);
}

void table_cell(struct text_table *table, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_cell(table, format, arguments);
	va_end(arguments);
}

static void measure_columns(const struct text_table *table, int *widths)
{
	int total = -GAP;

	for (size_t i = 0; i < table->row_count; i++) {
		const struct table_row *row = &table->rows[i];

		for (int column = 0; row->count > 1 && column < row->count; column++)
			if (text_width(row->cells[column]) > widths[column])
				widths[column] = text_width(row->cells[column]);
	}
	for (int column = 0; column < TABLE_MAX_COLUMNS; column++)
		total += widths[column] ? widths[column] + GAP : 0;
	for (; total > PAGE_COLUMNS; total--) {
		int widest = 0;

		for (int column = 1; column < table->names; column++)
			if (widths[column] > widths[widest])
				widest = column;
		if (widths[widest] <= NARROWEST_NAME)
			break;
		widths[widest]--;
	}
}

static void write_row(FILE *file, const struct text_table *table, const struct table_row *row,
		      const int *widths)
{
	int blanks = 0; /* held back, so that no line ends in them */

	for (int column = 0; column < row->count; column++) {
		int width = row->count > 1 ? widths[column] : PAGE_COLUMNS;
		const char *cell = row->cells[column];
		int spare = width - text_width(cell);
		char cut[CELL_SIZE];

		blanks += column >= table->names ? spare : 0;
		if (spare < 0)
			fprintf(file, "%*s%s..", blanks, "",
				text_fit(cut, sizeof(cut), cell, width - 2));
		else if (*cell)
			fprintf(file, "%*s%s", blanks, "", cell);
		blanks = *cell ? 0 : blanks;
		blanks += (column < table->names && spare > 0 ? spare : 0) + (width ? GAP : 0);
	}
	fputc('\n', file);
}

int table_write(FILE *file, struct text_table *table)
{
	int widths[TABLE_MAX_COLUMNS] = { 0 }, error = table->failed ? -ENOMEM : 0;

	if (!error && table->row_count) {
		measure_columns(table, widths);
		for (size_t i = 0; i < table->row_count; i++)
			write_row(file, table, &table->rows[i], widths);
		fputc('\n', file);
	}
	for (size_t i = 0; i < table->row_count; i++)
		for (int column = 0; column < table->rows[i].count; column++)
			free(table->rows[i].cells[column]);
	free(table->rows);
	*table = (struct text_table){ .names = table->names };
	return error;
}

void table_write_wrapped(FILE *file, const char *lead, const char *text)
{
	bool ascii = !text_locale_is_utf8();
	char printable[4 * CELL_SIZE];
	int indent = text_width(text_printable(printable, sizeof(printable), lead, ascii));
	int column = indent ? indent - 1 : 0;

	/* The lead's last blank comes with the first word. */
	if (indent)
		fwrite(printable, 1, strlen(printable) - 1, file);
	text_write_wrapped(file, text_printable(printable, sizeof(printable), text, ascii), column,
			   indent);
}
