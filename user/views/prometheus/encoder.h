/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Writes families of samples in one of Prometheus's formats, or as OTLP. */
#pragma once

#include <stdio.h>

#include "snapshots/snapshot.h"
#include "views/prometheus/packed.h"

#define ENCODER_PREFIX "gputop_"
#define ENCODER_NAME_SIZE 96
/* A series's own, the common ones, `le` and `__name__`. */
#define ENCODER_MAX_LABELS (2 * MAX_LABELS + 2)

/* One series, with all its labels sorted by key. */
struct sample {
	const char *suffix; /* of the family's name */
	struct label labels[ENCODER_MAX_LABELS];
	unsigned int label_count;
	double value;
	const struct histogram *histogram; /* or NULL */
};

struct encoder;

struct encoder_format {
	void (*begin_family)(struct encoder *encoder); /* optional */
	void (*sample)(struct encoder *encoder, struct sample *sample);
	void (*end_family)(struct encoder *encoder); /* optional */
	void (*finish)(struct encoder *encoder);     /* optional */
	bool whole_histograms; /* or else each comes as _bucket, _sum and _count samples */
};

extern const struct encoder_format encoder_text, encoder_protobuf, encoder_push,
	encoder_push_native;

/* Set the first group of members, and zero the rest. */
struct encoder {
	const struct encoder_format *format;
	FILE *out;
	const struct labels *common; /* on every series */
	u64 unix_ms;		     /* of a push */
	u64 start_unix_ms;	     /* when its counters were 0 */
	bool ended;		     /* it says of each series that this is its end */
	/* Gauges come and go. This set, if given, gets those that are written. */
	json_t *gauges;

	char name[ENCODER_NAME_SIZE];
	const char *help;
	enum metric_kind kind;
	bool in_family;
	struct packed family, whole; /* bytes that wait for their length */
};

/* `name` is without the prefix. A family that gets no sample is left out. */
void encoder_family(struct encoder *encoder, const char *name, enum metric_kind kind,
		    const char *help);

/* `labels` may be NULL. */
void encoder_value(struct encoder *encoder, const struct labels *labels, double value);

/* Every series of a sorted snapshot. */
void encoder_snapshot(struct encoder *encoder, const struct snapshot *snapshot);

/* Last of all: ends the gauges of `before`, an earlier encoder's set, that were not written. */
void encoder_end_gauges(struct encoder *encoder, json_t *before);

/* Returns 0 or -ENOMEM. The caller checks the stream. */
int encoder_finish(struct encoder *encoder);

/* For the formats. An empty value is no label. */
void sample_add_label(struct sample *sample, const char *key, const char *value);
