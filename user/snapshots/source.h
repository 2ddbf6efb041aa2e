/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* One kind of events from one driver, and whether they arrive. */
#pragma once

#include "model/types.h"
#include "util/log.h"

/* From worst to best. */
enum source_state {
	SOURCE_MISSING,
	SOURCE_SILENT,
	SOURCE_ACTIVE,
};

#define SOURCE_TEXT_SIZE 256

/* Empty strings are left out of dumps. */
struct source {
	char name[32]; /* DRIVER.TOPIC */
	enum source_state state;
	bool absent;	/* missing only because its driver is not here: views fold these away */
	bool auxiliary; /* its events alone do not make a GPU worth observing; not dumped */
	char feed[16];	/* bpf, tracefs, file, sysfs, ... */
	u64 observed_ns;
	char code[24];		    /* of `why`, for scripts: see docs/doctor.md */
	char why[SOURCE_TEXT_SIZE]; /* it is missing or silent; if active, what it still lacks */
	char remedy[SOURCE_TEXT_SIZE];
};

const char *source_state_name(enum source_state state);

/* Sets `code`, `remedy` and `why`. */
void source_explain(struct source *source, const char *code, const char *remedy, const char *why,
		    ...) PRINTF_LIKE(4);

/* The same behind any earlier explanation, for a source that lacks several things. */
void source_explain_more(struct source *source, const char *code, const char *remedy,
			 const char *why, ...) PRINTF_LIKE(4);
