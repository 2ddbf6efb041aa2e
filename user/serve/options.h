/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the command line asks of `serve`. */
#pragma once

#include "watch/watch.h"
#include "serve/totals.h"
#include "views/timeline/recorder.h"

#define SERVE_DEFAULT_LISTEN "127.0.0.1:24610"

struct push_options {
	const char *url; /* for remote write, or NULL */
	const char *otlp_url;
	const char *spool_path;
	u64 spool_bytes;
	const char *headers_path;
	const char *ca_path;
	bool native;
};

static inline bool push_is_wanted(const struct push_options *options)
{
	return options->url || options->otlp_url;
}

struct hitch_options {
	const char *path; /* NULL for no recorder */
	u64 cap_bytes;
	unsigned int per_hour;
	struct recorder_options recorder;
};

struct serve_options {
	struct watch_options watch;
	const char *listen; /* NULL for no port */
	const char *textfile;
	struct push_options push;
	struct hitch_options hitches;
	u64 interval_ns; /* between pushes, and between textfiles */
	unsigned int by; /* enum totals_by bits */
	unsigned int max_apps;
	json_t *labels;
};
