/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Hostile text: process names may hold any bytes, and may be cut inside a character. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "model/types.h"

/* Copies at most `size` - 1 bytes, and always ends the copy. */
void text_copy(char *out, size_t size, const char *text);

/* Makes valid UTF-8 of `length` bytes or fewer, with U+FFFD for each byte that is not. */
void text_to_utf8(char *out, size_t size, const char *bytes, size_t length);

/*
 * Makes text safe for a terminal: controls, and characters that reorder or hide text, become
 * escapes such as \x1b. With `ascii`, all that is not ASCII does. Returns `out`.
 */
char *text_printable(char *out, size_t size, const char *text, bool ascii);

/* A JSON string of any bytes, as text_to_utf8() makes them valid. NULL when memory runs out. */
json_t *text_to_json(const char *bytes, size_t length);
/* Sets a key of an object to that, unless the text is empty. Returns 0 or -ENOMEM. */
int text_set_json(json_t *object, const char *key, const char *text);

/* FNV-1a over text and its final zero, so that calls can be chained. */
#define TEXT_HASH_START 0xcbf29ce484222325ULL
static inline u64 text_hash(u64 hash, const char *text)
{
	do
		hash = (hash ^ (u8)*text) * 0x100000001b3ULL;
	while (*text++);
	return hash;
}

/* Whether the locale's character set is UTF-8, by the environment alone. */
bool text_locale_is_utf8(void);

/* The columns that printable text takes, and text cut or padded to exactly `columns`. */
int text_width(const char *printable);
char *text_fit(char *out, size_t size, const char *printable, int columns);

#define PAGE_COLUMNS 80

/* Writes words from `column` on, in lines that start at `indent`, and ends the last. */
void text_write_wrapped(FILE *file, const char *printable, int column, int indent);
