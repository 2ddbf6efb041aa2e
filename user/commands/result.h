/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The flags that hist and diff share: what a result holds, its format, and where it goes. */
#pragma once

#include "commands/command.h"
#include "snapshots/snapshot.h"

enum result_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_HTML,
};

struct metric_choice {
	bool any; /* without any, all are wanted */
	bool wanted[METRIC_COUNT];
};

struct result_options {
	unsigned int by; /* enum group_key bits */
	struct metric_choice metrics;
	bool json, csv, html;
	const char *path;
};

const char *flag_by(const char *text, void *target);	 /* unsigned int */
const char *flag_metric(const char *text, void *target); /* struct metric_choice */

// clang-format off
#define FLAGS_BY(keys) \
	{ 0, "by", "KEYS", "keep apart only these, of process, name, engine, gpu and cgroup; or none", \
	  flag_by, keys }

#define FLAGS_RESULT(options) \
	FLAGS_BY(&(options)->by), \
	{ 0, "metric", "NAME", "show only this metric, in full; repeatable, and may hold a *", \
	  flag_metric, &(options)->metrics }, \
	{ 0, "json", NULL, "write JSON", flag_switch, &(options)->json }, \
	{ 0, "csv", NULL, "write a table for a spreadsheet", flag_switch, &(options)->csv }, \
	{ 0, "html", NULL, "write one page with plots, which needs no network", \
	  flag_switch, &(options)->html }, \
	{ 'o', "output", "FILE", "write to this file; .json, .csv or .html chooses the format", \
	  flag_text, &(options)->path }
// clang-format on

/* By the flags, or else by the file's name. Reports flags that conflict. */
int result_format(const struct result_options *options, enum result_format *format);

static inline bool result_wants(const struct result_options *options, const struct metric *metric)
{
	return !options->metrics.any || options->metrics.wanted[metric->id];
}

/* Keeps the series that --metric asks for. */
void result_select(const struct result_options *options, struct snapshot *snapshot);
