/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The commands of the simulator's client, and what they share. Failures are negative errno. */
#ifndef GPUSIM_CLIENT_H
#define GPUSIM_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../gpusim.h"

#define NS_PER_SECOND 1000000000ULL
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

int load_command(char **words);
int demo_command(char **words);
int replay_command(char **words);
int fire_command(char **words);
int bench_command(char **words);

/* A value drawn evenly from `least` to `most`, both included. */
struct range {
	uint64_t least;
	uint64_t most;
};

enum setting_type {
	SETTING_FLAG,	  /* bool */
	SETTING_NUMBER,	  /* uint64_t */
	SETTING_DURATION, /* uint64_t, in nanoseconds */
	SETTING_RANGE,	  /* struct range of durations */
	SETTING_TEXT,	  /* const char * */
};

struct setting {
	const char *key;
	enum setting_type type;
	void *value;
};

/* Reads KEY=VALUE words up to the end or a "+". Returns how many it took. */
int settings_parse(const struct setting *settings, size_t count, char **words);

/* Prints the message with the error's text, and returns the error. */
int complain(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));
uint64_t now_ns(void);
void sleep_until(uint64_t time_ns);
uint64_t random_in(uint64_t *state, struct range range);
/* Sets the name, and for root the command line too, from which gpu-top takes `app`. */
void name_process(const char *name);
/* Forks a process of that name, which dies with its parent. Returns as fork() does. */
int fork_named(const char *name);
/* Waits for one child, or for all with -1. Fails if one did. */
int wait_for(int pid);

/* Opens a GPU for firing events: no context's memory is announced. */
int player_open(unsigned int gpu);
int player_find(int player, const char *event);
/* Adds to the counts in `total`, whose `pace` says how to fire. */
int player_fire(int player, const struct gpusim_event *events, size_t count, uint32_t repeats,
		struct gpusim_play *total);

#endif
