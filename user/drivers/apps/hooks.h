/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Which functions of one library are probed, and with which program. */
#pragma once

#include "drivers/apps/elf_file.h"
#include "drivers/apps/libraries.h"

#define MAX_NEEDED 16

struct opened {
	struct libraries *libraries;
	const struct mapping *mapping;
	const char *name;
	struct library *library;
	struct elf_file file;
	int fd;
};

/* All that can be found in the file alone. */
void hooks_probe_all(const struct opened *opened);

/* false for an `offset` of 0, and where it fails, which the libraries' `trouble` then explains. */
bool hooks_probe(const struct opened *opened, const char *program, u64 offset);
