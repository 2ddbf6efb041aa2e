/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Cells that a spreadsheet takes as plain text. */
#pragma once

#include <stdio.h>

/*
 * Writes one cell of hostile text, with no comma before or after. Controls become escapes, what
 * could be a formula gets a leading apostrophe, and it is quoted where needed. NULL is empty.
 */
void csv_write_text(FILE *file, const char *text);
