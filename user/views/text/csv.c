// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/text/csv.h"

#include <string.h>

#include "util/text.h"

void csv_write_text(FILE *file, const char *text)
{
	char cell[4096];
	bool formula, quoted;

	if (!text || !*text_printable(cell, sizeof(cell), text, false))
		return;
	/* Some spreadsheets skip leading spaces, and some split cells at a semicolon. */
	formula = strspn(cell + strspn(cell, " "), "=+-@") > 0;
	quoted = formula || strpbrk(cell, ",;\"");
	fputs(formula ? "\"'" : quoted ? "\"" : "", file);
	for (const char *at = cell; *at; at++) {
		if (*at == '"')
			fputc('"', file);
		fputc(*at, file);
	}
	if (quoted)
		fputc('"', file);
}
