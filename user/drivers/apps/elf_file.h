/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Finds functions in a shared library by reading it. None of its code runs, and it may be hostile. */
#pragma once

#include <libelf.h>

#include "model/types.h"

struct elf_file {
	Elf *elf;
	unsigned int machine;
	bool is_64_bit;
};

/* false if it is no ELF file. The descriptor stays the caller's. */
bool elf_file_open(struct elf_file *file, int fd);
void elf_file_close(struct elf_file *file);

/* Places are offsets in the file, and 0 is none. */

/* The exported functions whose names fit a shell pattern. Returns how many, up to `room`. */
size_t elf_file_exports(const struct elf_file *file, const char *pattern, u64 *offsets,
			size_t room);
u64 elf_file_export(const struct elf_file *file, const char *pattern);

/* A function without a symbol, which the library lists behind its name for a GetProcAddress call. */
u64 elf_file_listed(const struct elf_file *file, const char *name);

/* Whether the unwinding table has a function that starts there. Elsewhere a probe breaks the code. */
bool elf_file_starts_function(const struct elf_file *file, u64 offset);

/* The name of a library that it needs, counted from 0. NULL past the last. */
const char *elf_file_needed(const struct elf_file *file, size_t number);

/* NULL if the file is shorter. They last until it is closed. */
const u8 *elf_file_bytes(const struct elf_file *file, u64 offset, size_t size);
