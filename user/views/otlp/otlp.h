/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* OpenTelemetry's protocol, in protobuf: metrics, a log record, and what a receiver answers. */
#pragma once

#include "views/prometheus/encoder.h"

/*
 * The common labels `job` and `instance` name the resource. The others go on each point, so that
 * Prometheus gives a series the labels that it would have by any other way.
 */
extern const struct encoder_format encoder_otlp;

struct otlp_event {
	const char *name;
	u64 unix_ns;
	const char *text;
	json_t *fields; /* an object, whose strings and numbers become attributes */
};

/* A request with one log record. Returns 0 or -ENOMEM. The caller checks the stream. */
int otlp_write_event(FILE *out, const struct labels *common, const struct otlp_event *event);

/* The receiver's words, if the body has any. Returns whether it took only a part of the request. */
bool otlp_read_reply(bool accepted, const void *body, size_t length, char *words, size_t size);
