// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Parses a command's table of flags, and prints its help from the same table. */
#include <errno.h>
#include <getopt.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands/command.h"
#include "snapshots/counters_use.h"
#include "util/log.h"
#include "util/output.h"
#include "util/text.h"
#include "util/units.h"
#include "watch/watch.h"

#define MAX_FLAGS 48
#define LONG_ONLY 256

int command_status(int error)
{
	if (error >= 0 || error == -EPIPE)
		return STATUS_DONE;
	if (error == -ENOMEM)
		log_note("out of memory");
	return error == -ENODEV ? STATUS_NOTHING_TO_OBSERVE : STATUS_BAD_INPUT;
}

const char *flag_switch(const char *text, void *target)
{
	*(bool *)target = true;
	return NULL;
}

const char *flag_text(const char *text, void *target)
{
	*(const char **)target = text;
	return *text ? NULL : "some text";
}

const char *flag_input(const char *text, void *target)
{
	output_protect(text);
	return flag_text(text, target);
}

const char *flag_delay(const char *text, void *target)
{
	int error = units_parse_duration(text, target);

	if (error == -ERANGE)
		return "less than 30 years";
	return error ? "a duration such as 10, 1.5s, 200ms or 2m" : NULL;
}

const char *flag_duration(const char *text, void *target)
{
	const char *expected = flag_delay(text, target);

	return expected || *(u64 *)target ? expected : "a duration above 0";
}

const char *flag_count(const char *text, void *target)
{
	char *end;
	unsigned long long count = strtoull(text, &end, 10);

	if (*text < '0' || *text > '9' || *end || !count || count > UINT_MAX)
		return "a whole number above 0";
	*(unsigned int *)target = (unsigned int)count;
	return NULL;
}

const char *flag_fps(const char *text, void *target)
{
	char *end;
	double fps = strtod(text, &end);

	if (text[strspn(text, "0123456789.")] || *end || fps < 1 || fps > 1000)
		return "frames per second from 1 to 1000, such as 60 or 59.94";
	*(u64 *)target = (u64)(NS_PER_S / fps + 0.5);
	return NULL;
}

const char *flag_pid(const char *text, void *target)
{
	unsigned int pid;

	if (flag_count(text, &pid) && strcmp(text, "unknown") != 0 && strcmp(text, "other") != 0)
		return "a process id (--name takes a name)";
	return flag_text(text + strspn(text, "0"), target);
}

const char *flag_feed(const char *text, void *target)
{
	if (strcmp(text, "bpf") != 0 && strcmp(text, "tracefs") != 0 && strcmp(text, "poll") != 0)
		return "bpf, tracefs or poll";
	return flag_text(text, target);
}

const char *flag_phone(const char *text, void *target)
{
	if (strncmp(text, ADB_PREFIX, strlen(ADB_PREFIX)) != 0)
		return "adb: or adb:SERIAL";
	return flag_text(text, target);
}

const char *flag_counters(const char *text, void *target)
{
	*(enum counters_use *)target = COUNTERS_BY_PROCESS;
	return NULL;
}

const char *flag_label(const char *text, void *target)
{
	static const char word[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
	size_t length = strspn(text, word);
	json_t **labels = target;

	if (!length || text[length] != '=' || (*text >= '0' && *text <= '9'))
		return "KEY=VALUE, with a key of letters, digits and _ that starts with no digit";
	if (!*labels)
		*labels = json_object();
	if (json_object_setn_new(*labels, text, length, json_string(text + length + 1)))
		return "a value in UTF-8";
	return NULL;
}

const char *flag_list(const char *text, void *target)
{
	struct flag_list *list = target;

	if (list->count == ARRAY_SIZE(list->items))
		return "at most 64 of these";
	return flag_text(text, &list->items[list->count++]);
}

static void print_help(const struct command *command, const struct flag *flags)
{
	enum {
		HELP_COLUMN = 28
	};

	printf("Usage: gpu-top %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
	for (const struct flag *flag = flags; flag->name; flag++) {
		int column = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");

		column += printf("--%s%s%s", flag->name, flag->argument ? " " : "",
				 flag->argument ? flag->argument : "");
		if (column >= HELP_COLUMN - 1)
			column = printf("\n") - 1;
		text_write_wrapped(stdout, flag->help, column, HELP_COLUMN);
	}
	printf("%-*sshow this help\n", HELP_COLUMN, "  -h, --help");
	if (command->examples)
		printf("\nExamples:\n%s", command->examples);
}

static int flag_code(const struct flag *flags, const struct flag *flag)
{
	return flag->letter ? flag->letter : LONG_ONLY + (int)(flag - flags);
}

static void make_getopt_tables(const struct flag *flags, char *letters, struct option *options)
{
	for (const struct flag *flag = flags; flag->name && flag < flags + MAX_FLAGS; flag++) {
		*options++ = (struct option){ flag->name, !!flag->argument, NULL,
					      flag_code(flags, flag) };
		if (flag->letter)
			*letters++ = flag->letter;
		if (flag->letter && flag->argument)
			*letters++ = ':';
	}
	*options = (struct option){ "help", no_argument, NULL, 'h' };
}

static int take_flag(const struct command *command, const struct flag *flags, int code,
		     const char *word)
{
	const struct flag *flag = flags;
	const char *expected;

	while (flag->name && flag_code(flags, flag) != (code == ':' ? optopt : code))
		flag++;
	if (!flag->name && optopt > ' ' && optopt < 0x7f && strncmp(word, "--", 2) != 0)
		return log_error(-EINVAL, "%s has no flag -%c; see gpu-top %s --help",
				 command->name, optopt, command->name);
	if (!flag->name)
		return log_error(-EINVAL, "%s has no flag %s; see gpu-top %s --help", command->name,
				 word, command->name);
	if (code == ':')
		return log_error(-EINVAL, "%s needs a value: %s", word, flag->argument);
	expected = flag->parse(optarg, flag->target);
	if (!expected)
		return 0;
	return log_error(-EINVAL, "--%s '%s': expected %s", flag->name, optarg, expected);
}

int flags_parse(const struct command *command, const struct flag *flags, int argc, char **argv,
		struct operands *operands)
{
	struct option options[MAX_FLAGS + 2] = { 0 };
	char letters[2 * MAX_FLAGS + 3] = ":h";
	int code;

	make_getopt_tables(flags, letters + 2, options);
	optind = 0;
	while ((code = getopt_long(argc, argv, letters, options, NULL)) != -1) {
		if (code == 'h') {
			print_help(command, flags);
			return FLAGS_HELP_SHOWN;
		}
		if (take_flag(command, flags, code, argv[optind - 1]))
			return -EINVAL;
	}
	if (operands)
		*operands = (struct operands){ argv + optind, argc - optind };
	else if (optind < argc)
		return log_error(-EINVAL,
				 "%s does not take '%s'; a file to read goes behind --from",
				 command->name, argv[optind]);
	return 0;
}
