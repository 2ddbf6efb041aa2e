// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What the client's commands share: settings, time, processes and the firing ioctls. */
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "client.h"

int complain(int error, const char *format, ...)
{
	char message[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	fprintf(stderr, "gpusim: %s: %s\n", message, strerror(-error));
	return error;
}

/* Reads the first `length` characters as a number with a unit; with none it is seconds. */
static bool parse_duration(const char *text, size_t length, uint64_t *duration_ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "", 1e9 }, { "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 }, { "ns", 1 } };
	char copy[32], *unit;
	double number;

	snprintf(copy, sizeof(copy), "%.*s", (int)length, text);
	number = strtod(copy, &unit);
	for (size_t i = 0; i < LENGTH(units); i++) {
		if (unit == copy || strcmp(unit, units[i].name) != 0)
			continue;
		number *= units[i].ns;
		if (!(number >= 0 && number < 1e18))
			return false;
		*duration_ns = (uint64_t)(number + 0.5);
		return true;
	}
	return false;
}

static bool parse_range(const char *text, struct range *range)
{
	const char *dots = strstr(text, "..");
	const char *most = dots ? dots + 2 : text;

	return parse_duration(text, dots ? (size_t)(dots - text) : strlen(text), &range->least) &&
	       parse_duration(most, strlen(most), &range->most) && range->least <= range->most;
}

static bool parse_value(const struct setting *setting, const char *text)
{
	char *end;

	if (!text) {
		if (setting->type == SETTING_FLAG)
			*(bool *)setting->value = true;
		return setting->type == SETTING_FLAG;
	}
	switch (setting->type) {
	case SETTING_NUMBER:
		*(uint64_t *)setting->value = strtoull(text, &end, 0);
		return end != text && !*end && *text != '-';
	case SETTING_DURATION:
		return parse_duration(text, strlen(text), setting->value);
	case SETTING_RANGE:
		return parse_range(text, setting->value);
	case SETTING_TEXT:
		*(const char **)setting->value = text;
		return true;
	default:
		return false;
	}
}

int settings_parse(const struct setting *settings, size_t count, char **words)
{
	int taken;

	for (taken = 0; words[taken] && strcmp(words[taken], "+") != 0; taken++) {
		const char *word = words[taken];
		size_t length = strcspn(word, "="), i = 0;

		while (i < count && (strlen(settings[i].key) != length ||
				     strncmp(settings[i].key, word, length) != 0))
			i++;
		if (i == count ||
		    !parse_value(&settings[i], word[length] ? word + length + 1 : NULL))
			return complain(-EINVAL, "%s (tools/sim/README.md lists the settings)",
					word);
	}
	return taken;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void sleep_until(uint64_t time_ns)
{
	struct timespec until = { (time_t)(time_ns / NS_PER_SECOND),
				  (long)(time_ns % NS_PER_SECOND) };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

/* A linear congruential generator, so that a seed gives the same load on every C library. */
uint64_t random_in(uint64_t *state, struct range range)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return range.least + (*state >> 24) % (range.most - range.least + 1);
}

void name_process(const char *name)
{
	/* The kernel reads a command line only from anonymous memory. */
	static char *line;
	size_t size = 256;

	prctl(PR_SET_NAME, name);
	line = line ? line : malloc(size);
	if (!line)
		return;
	snprintf(line, size, "%s", name);
	prctl(PR_SET_MM, PR_SET_MM_ARG_START, line, 0UL, 0UL);
	prctl(PR_SET_MM, PR_SET_MM_ARG_END, line + strlen(line) + 1, 0UL, 0UL);
}

int fork_named(const char *name)
{
	int pid;

	fflush(stdout);
	pid = fork();
	if (pid < 0)
		return complain(-errno, "fork");
	if (!pid) {
		name_process(name);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_TIMERSLACK, 1UL);
	}
	return pid;
}

int wait_for(int pid)
{
	int status, error = 0;

	while (waitpid(pid, &status, 0) > 0)
		if (status)
			error = -ECHILD;
	return error;
}

int player_open(unsigned int gpu)
{
	int player = gpusim_open_as(gpu, O_RDONLY);

	return player < 0 ? complain(player, "simulated GPU %u (is its module loaded?)", gpu) :
			    player;
}

int player_find(int player, const char *event)
{
	struct gpusim_name name = { 0 };
	int index;

	snprintf(name.text, sizeof(name.text), "%s", event);
	index = ioctl(player, GPUSIM_FIND_EVENT, &name);
	return index < 0 ? -errno : index;
}

int player_fire(int player, const struct gpusim_event *events, size_t count, uint32_t repeats,
		struct gpusim_play *total)
{
	struct gpusim_play request = {
		.events = (uintptr_t)events,
		.count = count,
		.repeats = repeats,
		.pace = total->pace,
	};

	if (!count || !repeats)
		return 0;
	if (ioctl(player, GPUSIM_PLAY, &request))
		return complain(-errno, "firing %zu events", count);
	total->fired += request.fired;
	total->elapsed_ns += request.elapsed_ns;
	return 0;
}
