/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Conclusions from a snapshot: what is wrong, the figures behind it, and what to try. */
#pragma once

#include "findings/table.h"
#include "snapshots/filter.h"

/* From worst to best. A run with nothing above SEVERITY_INFO is healthy. */
enum severity {
	SEVERITY_HIGH,
	SEVERITY_MEDIUM,
	SEVERITY_LOW,
	SEVERITY_INFO,
};

#define FINDING_WORDS 10
#define FINDING_FIGURES 8
#define FINDING_TEXT_SIZE 512
#define FINDINGS_KEPT 64

struct finding_word {
	const char *key;
	bool is_label; /* otherwise it only serves the sentences */
	char text[SOURCE_TEXT_SIZE];
};

/* In the unit that ends its name, as in a dump. */
struct evidence {
	const char *name;
	double value;
};

/* It borrows nothing from its snapshot. Its text is valid UTF-8, and otherwise hostile. */
struct finding {
	enum finding_code code;
	enum severity severity;
	double stake_ns; /* the frame time or GPU time that it cost */
	bool estimate;
	struct finding_word words[FINDING_WORDS];  /* up to a NULL key */
	struct evidence evidence[FINDING_FIGURES]; /* up to a NULL name */
	char summary[FINDING_TEXT_SIZE], advice[FINDING_TEXT_SIZE];
};

/* All zeros is an empty list. */
struct findings {
	struct finding *items; /* most important first */
	size_t count;
	char all_clear[FINDING_TEXT_SIZE + 96]; /* the one line of a healthy run; else empty */
};

#define findings_for_each(item, list)                    \
	for (const struct finding *item = (list)->items; \
	     item && item < (list)->items + (list)->count; item++)

/*
 * Replaces `findings`. The snapshot should be neither filtered nor grouped, since other processes
 * are evidence: `filter`, which may be NULL, says whom the findings are to be about.
 */
int findings_make(struct findings *findings, const struct snapshot *snapshot,
		  const struct filter *filter);
void findings_clear(struct findings *findings);

/* New references, or NULL when memory runs out. */
json_t *finding_json(const struct finding *finding);
json_t *findings_json(const struct findings *findings);

const char *severity_name(enum severity severity);

/* NULL when it has no such label or word. */
const char *finding_word(const struct finding *finding, const char *key);

/* NAN when it has no such figure. */
double finding_value(const struct finding *finding, const char *name);
