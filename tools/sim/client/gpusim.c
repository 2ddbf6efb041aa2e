// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpusim: puts loads on the simulated GPU, and fires events through it. */
#include <stdlib.h>
#include <string.h>

#include "client.h"

static int reset_command(char **words)
{
	uint64_t gpu = 0;
	const struct setting setting = { "gpu", SETTING_NUMBER, &gpu };
	int player, error = settings_parse(&setting, 1, words);

	if (error < 0)
		return error;
	player = player_open(gpu);
	if (player < 0)
		return player;
	return ioctl(player, GPUSIM_RESET) ? complain(-errno, "reset") : 0;
}

static const struct command {
	const char *name;
	int (*run)(char **words);
	const char *usage;
} commands[] = {
	{ "load", load_command, "[SETTING...] [+ SETTING...]..." },
	{ "demo", demo_command, "[for=DURATION]" },
	{ "replay", replay_command, "FILE [flat] [repeat=N] [gpu=N] [pid-offset=N]" },
	{ "bench", bench_command,
	  "jobs|status [events=N] [processes=N] [cpus=N] [gpus=N] [irq] ..." },
	{ "fire", fire_command, "EVENT NUMBER... [+ EVENT NUMBER...]..." },
	{ "reset", reset_command, "[gpu=N]" },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; i < LENGTH(commands); i++)
		if (argc > 1 && !strcmp(argv[1], commands[i].name))
			return commands[i].run(argv + 2) ? EXIT_FAILURE : EXIT_SUCCESS;
	for (size_t i = 0; i < LENGTH(commands); i++)
		fprintf(stderr, "usage: gpusim %s %s\n", commands[i].name, commands[i].usage);
	fputs("tools/sim/README.md lists the settings.\n", stderr);
	return 2;
}
