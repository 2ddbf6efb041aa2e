// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/text/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void words_add(struct words *words, const char *separator, const char *format, ...)
{
	size_t length = strlen(words->text);
	char added[sizeof(words->text)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(added, sizeof(added), format, arguments);
	va_end(arguments);
	if (*added && snprintf(words->text + length, sizeof(words->text) - length, "%s%s",
			       length ? separator : "", added) < 0)
		words->text[length] = '\0';
}

const char *words_metric(const struct metric *metric)
{
	static const char *const titles[METRIC_COUNT] = {
		[METRIC_JOB_RUN] = "job run time",
		[METRIC_JOB_WAIT] = "job wait",
		[METRIC_JOB_LATENCY] = "job latency",
		[METRIC_JOB_PREEMPTIONS] = "preemptions",
		[METRIC_JOB_PREEMPTED] = "time preempted",
		[METRIC_JOB_FAILURES] = "failed jobs",
		[METRIC_JOB_CANCELLATIONS] = "cancelled jobs",
		[METRIC_GPU_RESETS] = "GPU resets",
		[METRIC_JOB_OLDEST_RUNNING] = "running for",
		[METRIC_ENGINE_BUSY] = "engine busy",
		[METRIC_PROCESS_BUSY] = "process busy",
		[METRIC_GPU_BUSY] = "GPU busy",
		[METRIC_GROUP_RESIDENT] = "holding a slot",
		[METRIC_GROUP_WAIT] = "wait for a slot",
		[METRIC_UID_BUSY] = "user busy",
		[METRIC_POWER_STATE] = "power state",
		[METRIC_POWER_UPS] = "power-ups",
		[METRIC_POWER_UP_TIME] = "power-up time",
		[METRIC_POWER_TRANSITION] = "power up or down",
		[METRIC_FREQUENCY] = "last clock",
		[METRIC_FREQUENCY_TIME] = "time at clock",
		[METRIC_TEMPERATURE] = "temperature",
		[METRIC_THROTTLED] = "throttled",
		[METRIC_PAGE_FAULTS] = "page faults",
		[METRIC_PAGE_FAULT_PAGES] = "pages added",
		[METRIC_PAGE_FAULT_TIME] = "page fault time",
		[METRIC_GPU_MEMORY] = "GPU memory",
		[METRIC_PROCESS_MEMORY] = "process memory",
		[METRIC_GPU_MEMORY_PEAK] = "peak GPU memory",
		[METRIC_PROCESS_MEMORY_PEAK] = "peak memory",
		[METRIC_GPU_MEMORY_RISES] = "GPU memory rises",
		[METRIC_PROCESS_MEMORY_RISES] = "memory rises",
		[METRIC_HARDWARE_COUNTER] = "GPU counter",
		[METRIC_HARDWARE_MEAN] = "counter mean",
		[METRIC_HARDWARE_EXACT] = "counted exactly",
		[METRIC_HARDWARE_PER_SECOND] = "GPU, per second",
		[METRIC_HARDWARE_PER_FRAME] = "GPU, per frame",
		[METRIC_HARDWARE_USE] = "GPU use",
		[METRIC_HARDWARE_EXACT_SHARE] = "exact share",
		[METRIC_PROCESS_PER_SECOND] = "process, per second",
		[METRIC_PROCESS_PER_FRAME] = "process, per frame",
		[METRIC_PROCESS_USE] = "process use",
		[METRIC_FLIPS] = "flips",
		[METRIC_FLIP_INTERVAL] = "flip interval",
		[METRIC_REFRESH_PERIOD] = "refresh period",
		[METRIC_LAST_FLIP_AGE] = "since last flip",
		[METRIC_FLIP_STAGE] = "frame stage",
		[METRIC_FRAME_LATENCY] = "frame latency",
		[METRIC_LATE_FRAMES] = "late frames",
		[METRIC_APP_FRAMES] = "app frames",
		[METRIC_APP_FRAME_INTERVAL] = "frame time",
		[METRIC_APP_FRAME_CPU] = "frame time on the CPU",
		[METRIC_APP_FRAME_GPU] = "frame time on the GPU",
		[METRIC_APP_FRAME_LATENCY] = "present to screen",
		[METRIC_APP_FRAMES_DROPPED] = "dropped frames",
		[METRIC_APP_LATE_FRAMES] = "late app frames",
		[METRIC_APP_FRAME_WORK] = "work on a frame",
		[METRIC_APP_JANKY_FRAMES] = "janky frames",
		[METRIC_APP_PAUSES] = "pauses",
		[METRIC_SOURCE_AGE] = "since last event",
		[METRIC_ANOMALIES] = "anomalies",
	};

	return titles[metric->id] ? titles[metric->id] : metric->name;
}

struct words words_process(const struct series *series)
{
	const char *comm = series_label(series, "comm"), *pid = series_label(series, "pid");
	const char *app = series_label(series, "app"), *name = comm ? comm : app;
	const char *generation = series_label(series, "pid_generation");
	struct words words = { "" };

	if (name && pid)
		words_add(&words, "", "%s (%s)", name, pid);
	else if (comm && app && !strstr(app, comm))
		words_add(&words, "", "%s [%s]", comm, app);
	else if (name)
		words_add(&words, "", "%s", app ? app : name);
	else if (pid)
		words_add(&words, "", *pid > '9' ? "(%s)" : "pid %s", pid);
	if (generation)
		words_add(&words, " ", "#%s", generation);
	words_add(&words, " in ", "%s", series_text(series, "cgroup"));
	return words;
}

static void add_label(struct words *words, const char *key, const char *value)
{
	if (!value)
		return;
	if (!strcmp(key, "hertz"))
		words_add(words, " ", "%s", units_hertz(strtoull(value, NULL, 10)).text);
	else if (!strcmp(key, "crtc") || !strcmp(key, "uid"))
		words_add(words, " ", "%s %s", key, value);
	else
		words_add(words, " ", "%s", value);
}

struct words words_place(const struct series *series, bool with_gpu)
{
	/* From the whole to the part. Labels that are not here follow in their own order. */
	static const char *const first[] = { "gpu",    "card",	"crtc",	 "engine",
					     "source", "cause", "reason" };
	struct labels rest = series_labels(series);
	struct words words = { "" };

	for (size_t i = 0; i < ARRAY_SIZE(first); i++) {
		if (i || with_gpu)
			add_label(&words, first[i], series_label(series, first[i]));
		labels_set(&rest, first[i], NULL);
	}
	for (unsigned int i = 0; i < rest.count; i++)
		if (series_has_owner(series) ? !labels_key_is_process(rest.items[i].key) :
					       strcmp(rest.items[i].key, "app") != 0)
			add_label(&words, rest.items[i].key, rest.items[i].value);
	return words;
}

struct words words_series(const struct series *series, bool with_gpu)
{
	const char *gpu = series_label(series, "gpu");
	struct words words = words_process(series);

	words_add(&words, ", ", "%s", words_place(series, with_gpu).text);
	if (!*words.text)
		words_add(&words, "", "%s", gpu && !series->metric->per_process ? gpu : "all");
	return words;
}

struct words words_display(const char *card, const char *crtc)
{
	struct words words = { "" };

	add_label(&words, "card", card);
	add_label(&words, "crtc", *crtc ? crtc : "?");
	return words;
}

bool words_need_gpu(const struct snapshot *snapshot)
{
	const char *first = NULL;

	snapshot_for_each(series, snapshot) {
		const char *gpu = series_label(series, "gpu");

		if (gpu && first && strcmp(gpu, first) != 0)
			return true;
		first = gpu ? gpu : first;
	}
	return false;
}

static void add_json(struct words *words, const char *separator, const json_t *value)
{
	char *text = json_is_string(value) ?
			     strdup(json_string_value(value)) :
			     json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));

	words_add(words, separator, "%s", text ? text : "");
	free(text);
}

struct words words_context(const char *key, const json_t *value)
{
	struct words words = { "" };
	const json_t *item;
	const char *name;
	size_t index;

	if (!strcmp(key, "frequency_hertz") && json_is_number(value)) {
		words_add(&words, "", "%s",
			  words_amount(UNIT_HERTZ, json_number_value(value)).text);
	} else if (!strcmp(key, "hitch") && json_object_get(value, "summary")) {
		words_add(&words, "", "at");
		add_json(&words, " ", json_object_get(value, "time"));
		add_json(&words, ": ", json_object_get(value, "summary"));
	} else if (json_is_array(value)) {
		json_array_foreach(value, index, item)
			add_json(&words, " ", item);
	} else if (json_is_object(value)) {
		json_object_foreach((json_t *)value, name, item) {
			words_add(&words, " ", "%s=", name);
			add_json(&words, "", item);
		}
	} else if (value) {
		add_json(&words, "", value);
	}
	return words;
}

struct quantity words_amount(enum metric_unit unit, double value)
{
	u64 whole = value >= 0x1p64 ? ~0ULL : value > 0 ? (u64)(value + 0.5) : 0;
	struct quantity quantity;

	if (unit == UNIT_SECONDS)
		return units_time(whole);
	if (unit == UNIT_BYTES || unit == UNIT_HERTZ)
		return unit == UNIT_BYTES ? units_bytes(whole) : units_hertz(whole);
	if (unit == UNIT_AMOUNT)
		return units_count((double)whole / (double)unit_scale(unit));
	if (unit == UNIT_RATIO)
		snprintf(quantity.text, sizeof(quantity.text), "%.1f%%",
			 100 * value / (double)unit_scale(unit));
	else if (unit == UNIT_CELSIUS)
		snprintf(quantity.text, sizeof(quantity.text), "%.1f C", (double)whole / 1000);
	else if (unit == UNIT_MEAN)
		snprintf(quantity.text, sizeof(quantity.text), "%.4g",
			 (double)whole / (double)unit_scale(unit));
	else
		snprintf(quantity.text, sizeof(quantity.text), "%llu", whole);
	return quantity;
}

struct quantity words_rate(enum metric_unit unit, double per_second)
{
	struct quantity quantity;

	if (unit == UNIT_SECONDS)
		snprintf(quantity.text, sizeof(quantity.text), "%.1f%%", per_second / 1e7);
	else if (per_second >= 100 && per_second < 1e12)
		snprintf(quantity.text, sizeof(quantity.text), "%.0f/s", per_second);
	else
		snprintf(quantity.text, sizeof(quantity.text), "%.3g/s", per_second);
	return quantity;
}

struct quantity words_quantile(const struct histogram *times, double q, bool estimate)
{
	struct quantity quantity = { "-" };

	if (times->count)
		snprintf(quantity.text, sizeof(quantity.text), "%s%.20s", estimate ? "~" : "",
			 units_time(q < 1 ? histogram_quantile_ns(times, q) : times->max_ns).text);
	return quantity;
}
