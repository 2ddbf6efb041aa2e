// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpusim replay and gpusim fire: events from ftrace text, or from the command line. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

struct script {
	int player;
	uint64_t gpu;
	uint64_t pid_offset;
	struct gpusim_event *events;
	size_t count;
	size_t capacity;
	size_t skipped;
	uint64_t first_ns;
};

static struct gpusim_event *script_add(struct script *script, int index)
{
	if (script->count == script->capacity) {
		size_t capacity = script->capacity * 2 + 1024;
		struct gpusim_event *events = realloc(script->events, capacity * sizeof(*events));

		if (!events)
			return NULL;
		script->events = events;
		script->capacity = capacity;
	}
	script->events[script->count] = (struct gpusim_event){ .index = index };
	return &script->events[script->count++];
}

/* These print "gpu=" first in the new layout, and nothing in the old. */
static bool is_gator(const char *name)
{
	static const char *const prefixes[] = { "mali_job_slots", "mali_pm_", "mali_page_fault",
						"mali_total_alloc", "mali_mmu_as_" };

	for (size_t i = 0; i < LENGTH(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

/* Takes every number that is no part of a word, as the 1 of "param1" is. */
static void read_values(const char *body, __u64 *values, const __u64 *end)
{
	for (const char *at = body; *at && values < end; at++) {
		char *after;

		if (!isdigit((unsigned char)at[*at == '-']) ||
		    (at > body && isalnum((unsigned char)at[-1])))
			continue;
		*values++ = strtoull(at, &after, at[0] == '0' && at[1] == 'x' ? 16 : 10);
		at = after - 1;
	}
}

static void move_event(const struct script *script, const char *name, const char *body,
		       __u64 *values)
{
	if (is_gator(name))
		values[0] += script->gpu;
	if (!strcmp(name, "mali_job_slots_event") && values[2]) {
		values[2] += script->pid_offset;
		values[3] += script->pid_offset;
	}
	if (!strncmp(body, "kctx=", 5) && values[0])
		values[0] += script->pid_offset;
}

/* A line is "TASK-PID [CPU] FLAGS SECONDS.MICROSECONDS: NAME: BODY". */
static int read_line(struct script *script, char *line)
{
	char *columns = strstr(line, "] "), *stamp, *name, *body;
	struct gpusim_event *event;
	uint64_t time_ns;
	int index;

	name = columns && *line != '#' ? strstr(columns, ": ") : NULL;
	body = name ? strstr(name + 2, ": ") : NULL;
	if (!body)
		return 0;
	*name = *body = '\0';
	name += 2;
	body += 2;
	stamp = strrchr(columns, ' ');
	time_ns = (uint64_t)(strtod(stamp, NULL) * 1e9 + 0.5);

	index = player_find(script->player, name);
	if (index < 0) {
		script->skipped++;
		return 0;
	}
	if (!script->count)
		script->first_ns = time_ns;
	event = script_add(script, index);
	if (!event)
		return -ENOMEM;
	event->at_ns = time_ns > script->first_ns ? time_ns - script->first_ns : 0;
	read_values(body, event->values + (is_gator(name) && strncmp(body, "gpu=", 4) != 0),
		    event->values + GPUSIM_EVENT_VALUES);
	move_event(script, name, body, event->values);
	return 0;
}

static int read_file(struct script *script, const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;
	int error = 0;

	if (!file)
		return complain(-errno, "%s", path);
	while (!error && getline(&line, &size, file) >= 0)
		error = read_line(script, line);
	free(line);
	fclose(file);
	if (!error && !script->count)
		return complain(-ENODATA, "%s has no event that this module can fire", path);
	return error;
}

int replay_command(char **words)
{
	struct script script = { 0 };
	struct gpusim_play total = { 0 };
	uint64_t repeats = 1;
	bool flat = false;
	const struct setting settings[] = {
		{ "flat", SETTING_FLAG, &flat },
		{ "repeat", SETTING_NUMBER, &repeats },
		{ "gpu", SETTING_NUMBER, &script.gpu },
		{ "pid-offset", SETTING_NUMBER, &script.pid_offset },
	};
	int error;

	if (!words[0])
		return complain(-EINVAL, "replay needs a file");
	error = settings_parse(settings, LENGTH(settings), words + 1);
	if (error < 0)
		return error;
	script.player = player_open(script.gpu);
	if (script.player < 0)
		return script.player;
	total.pace = flat ? GPUSIM_FLAT_OUT : GPUSIM_TIMED;
	error = read_file(&script, words[0]);
	if (!error)
		error = player_fire(script.player, script.events, script.count, repeats, &total);
	if (!error)
		printf("{\"events\": %llu, \"skipped\": %zu, \"elapsed_ns\": %llu}\n", total.fired,
		       script.skipped, total.elapsed_ns);
	free(script.events);
	return error;
}

/* "+" parts events, and "+N" puts N microseconds between them. */
static int read_words(struct script *script, char **words)
{
	uint64_t at_ns = 0;

	while (*words) {
		int index = player_find(script->player, *words);
		struct gpusim_event *event;

		if (index < 0)
			return complain(index, "this module's event %s", *words);
		event = script_add(script, index);
		if (!event)
			return -ENOMEM;
		event->at_ns = at_ns;
		for (size_t count = 0; *++words && **words != '+'; count++) {
			char *end;

			if (count == GPUSIM_EVENT_VALUES)
				return complain(-E2BIG, "%s", *words);
			event->values[count] = strtoull(*words, &end, 0);
			if (*end)
				return complain(-EINVAL, "%s", *words);
		}
		if (*words)
			at_ns += strtoull(*words++ + 1, NULL, 10) * 1000;
	}
	return 0;
}

int fire_command(char **words)
{
	struct script script = { .player = player_open(0) };
	struct gpusim_play total = { .pace = GPUSIM_TIMED };
	int error = script.player < 0 ? script.player : read_words(&script, words);

	if (!error)
		error = player_fire(script.player, script.events, script.count, 1, &total);
	free(script.events);
	return error;
}
