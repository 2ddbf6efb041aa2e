/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* How long a command watches: for a time, for the life of COMMAND, or until Ctrl-C. */
#pragma once

#include <sys/types.h>

#include "watch/watch.h"

struct session_options {
	u64 duration_ns; /* 0 for no limit */
	u64 delay_ns;
	u64 interval_ns;    /* 0 for one stretch */
	unsigned int count; /* of intervals; 0 for no limit */
	const char *user;
	char **command;		   /* up to a NULL; NULL or empty for none */
	bool command_keeps_stdout; /* the result goes to a file */
};

struct session {
	const struct session_options *options;
	struct watch *watch;
	pid_t child;	  /* 0 when none runs */
	int child_status; /* as a shell gives it; -1 while it is not known */
	u64 begin_ns;
	u64 next_ns;
	unsigned int intervals;
};

/* Refuses what cannot work, such as an unknown user, before anything is attached. */
int session_check(const struct session_options *options, const struct watch_options *watch);

/* Where nothing else will end it, tells the person at a terminal: "`doing`; Ctrl-C ends it". */
void session_hint(const struct session_options *options, const char *doing);

/* Catches signals, starts COMMAND, and sits out the delay, which ends with watch_reset(). */
int session_begin(struct session *session, const struct session_options *options,
		  struct watch *watch);

/*
 * Watches for one interval. Returns 1 if more follow, and 0 after the last, with the watch
 * stopped; either way there is an interval to take.
 */
int session_step(struct session *session);

/* Adds `command` and, once it has ended, `command_status` to the context. */
int session_describe(const struct session *session, struct snapshot *snapshot);

/* Ends COMMAND if it still runs. Returns the exit status, given how the rest went. */
int session_end(struct session *session, int error);
