// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Chooses the subcommand. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "commands/command.h"
#include "util/log.h"

static const struct command *const commands[] = {
	&command_top,	   &command_hist,   &command_diff,  &command_merge,
	&command_timeline, &command_record, &command_serve, &command_doctor,
};

static void print_help(void)
{
	puts("Usage: gpu-top [COMMAND] [FLAGS]\n\n"
	     "Shows which process holds the GPU, how long jobs wait and run, what power\n"
	     "changes and page faults cost, and why a frame was late.\n\n"
	     "Commands (top is the default):");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);
	puts("\nExamples:\n"
	     "  sudo gpu-top                            watch this machine's GPU\n"
	     "  sudo gpu-top doctor                     learn why something is not shown\n"
	     "  sudo gpu-top hist -d 10                 ten seconds of histograms\n"
	     "  sudo gpu-top hist -o a.json -- ./game   a dump of one run\n"
	     "  gpu-top diff a.json b.json              what changed between two runs\n"
	     "  gpu-top hist --from trace.txt           the same from an ftrace file\n\n"
	     "Exit status: 0 done; 1 a diff rule was broken; 2 bad usage or unreadable input;\n"
	     "3 nothing to observe, or no permission; 4 the watched command failed.\n\n"
	     "gpu-top COMMAND --help lists a command's flags; --version prints the version.");
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	return NULL;
}

int main(int argc, char **argv)
{
	const char *word = argc > 1 ? argv[1] : "-";
	const struct command *command = find_command(word[0] == '-' ? "top" : word);

	/* A closed pipe and a file size limit are errors to handle, so that we clean up. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	if (!strcmp(word, "help") && argc > 2 && (command = find_command(argv[2])))
		return command->run(command, 2, (char *[]){ argv[2], "--help", NULL });
	if (!strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help")) {
		print_help();
		return STATUS_DONE;
	}
	if (!strcmp(word, "--version") || !strcmp(word, "-V")) {
		puts("gpu-top " GPU_TOP_VERSION);
		return STATUS_DONE;
	}
	if (!command) {
		log_note("there is no command '%s'; see gpu-top --help", word);
		return STATUS_BAD_INPUT;
	}
	if (word[0] == '-')
		return command->run(command, argc, argv);
	return command->run(command, argc - 1, argv + 1);
}
