/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A subcommand, its flags, and its exit status. */
#pragma once

#include "model/types.h"

enum status {
	STATUS_DONE = 0,
	STATUS_RULE_BROKEN = 1,
	STATUS_BAD_INPUT = 2,
	STATUS_NOTHING_TO_OBSERVE = 3,
	STATUS_COMMAND_FAILED = 4,
};

struct command {
	const char *name;
	const char *summary;  /* one line */
	const char *usage;    /* what follows "gpu-top NAME" */
	const char *examples; /* whole lines */
	int (*run)(const struct command *command, int argc, char **argv); /* an enum status */
};

extern const struct command command_top, command_hist, command_diff, command_merge,
	command_timeline, command_record, command_serve, command_doctor;

/*
 * The status for 0 or a negative errno that has been reported. -ENOMEM is reported here, and
 * nowhere below. A closed pipe is no failure.
 */
int command_status(int error);

struct flag {
	char letter; /* or 0 */
	const char *name;
	const char *argument; /* its name in the help; NULL for a switch */
	const char *help;
	/* Returns NULL, or what was expected instead of `text`. */
	const char *(*parse)(const char *text, void *target);
	void *target;
};

/* By the type of their target. */
const char *flag_switch(const char *text, void *target);   /* bool */
const char *flag_text(const char *text, void *target);	   /* const char * */
const char *flag_input(const char *text, void *target);	   /* the same: a file to read */
const char *flag_duration(const char *text, void *target); /* u64 nanoseconds, above 0 */
const char *flag_delay(const char *text, void *target);	   /* the same, or 0 */
const char *flag_count(const char *text, void *target);	   /* unsigned int, above 0 */
const char *flag_fps(const char *text, void *target);	   /* u64 nanoseconds a frame */
const char *flag_pid(const char *text, void *target);	   /* const char * */
const char *flag_phone(const char *text, void *target);	   /* const char * */
const char *flag_feed(const char *text, void *target);	   /* const char * */
const char *flag_counters(const char *text, void *target); /* enum counters_use */
const char *flag_label(const char *text, void *target);	   /* json_t *, an object made at need */
const char *flag_list(const char *text, void *target);	   /* struct flag_list */

struct flag_list {
	const char *items[64];
	unsigned int count;
};

/* What is left of the command line. */
struct operands {
	char **items; /* up to a NULL */
	int count;
};

#define FLAGS_HELP_SHOWN 1

/*
 * Parses `flags`, which end with { 0 }, and --help. With NULL `operands`, any is an error.
 * Returns 0, FLAGS_HELP_SHOWN or -EINVAL; command_status() takes them all.
 */
int flags_parse(const struct command *command, const struct flag *flags, int argc, char **argv,
		struct operands *operands);

// clang-format off
/* For a struct watch_options. */
#define FLAGS_KERNEL(options) \
	{ 0, "feed", "bpf|tracefs|poll", "how to read the kernel (default: BPF where it works); " \
	  "poll traces nothing, and needs no root", \
	  flag_feed, &(options)->observer.feed }, \
	{ 0, "btf", "FILE", "the kernel's types, for a kernel built without BTF", \
	  flag_input, &(options)->observer.btf_path }, \
	{ 0, "global-trace-buffer", NULL, "let tracefs use the one buffer of a kernel with no instances", \
	  flag_switch, &(options)->observer.global_trace_buffer }

#define FLAGS_TARGET_FPS(options) \
	{ 0, "target-fps", "N", "judge frames against this rate, and not by their own cadence", \
	  flag_fps, &(options)->observer.target_ns }

#define FLAGS_FRAMES(options) \
	FLAGS_TARGET_FPS(options), \
	{ 0, "cpu-detail", NULL, "say what a frame's thread waited for, and who held the CPU; " \
	  "adds to every context switch and system call", flag_switch, &(options)->observer.cpu_detail }

#define FLAGS_PHONE(options) \
	{ 0, "from", "adb:[SERIAL]", "a phone, not this kernel", flag_phone, &(options)->from }

#define FLAGS_COUNTERS(options) \
	{ 0, "counters", NULL, "read the GPU's hardware counters; some drivers then hold it awake", \
	  flag_counters, &(options)->observer.counters }

#define FLAGS_FROM(options) \
	{ 0, "from", "FILE|-|URL|adb:", "read a trace, a dump, another gpu-top or a phone", \
	  flag_input, &(options)->from }

/* For a struct filter. */
#define FLAGS_FILTER(filter) \
	{ 'p', "pid", "PID", "show only this process", flag_pid, &(filter)->pid }, \
	{ 0, "name", "PATTERN", "show only processes whose name has this text, or fits this * pattern", \
	  flag_text, &(filter)->name }, \
	{ 0, "gpu", "NAME", "show only this GPU, such as mali0", flag_text, &(filter)->gpu }

/* For a struct session_options, of commands/session.h. */
#define FLAGS_SESSION(options) \
	{ 'd', "duration", "DURATION", "stop after this long: 10, 1.5s, 200ms, 2m", \
	  flag_duration, &(options)->duration_ns }, \
	{ 0, "delay", "DURATION", "leave out this long a warm-up", flag_delay, &(options)->delay_ns }, \
	{ 0, "user", "NAME", "run COMMAND as this user", flag_text, &(options)->user }
// clang-format on
