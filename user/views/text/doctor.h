/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What doctor found, for a person and for a script. */
#pragma once

#include <stdio.h>

#include "snapshots/snapshot.h"

#define MAX_CHECKS 8

struct diagnosis {
	struct snapshot snapshot; /* its context and its sources */
	/* What the sources rest on, such as tracefs and BTF: active means that it is there. */
	struct source checks[MAX_CHECKS];
	size_t check_count;
	bool observable;
	bool is_phone;
	bool no_feed;
	bool blind; /* the kernel's events could not be listed, so a driver may have gone unseen */
};

void doctor_write_text(FILE *file, const struct diagnosis *diagnosis);
int doctor_write_json(FILE *file, const struct diagnosis *diagnosis);
