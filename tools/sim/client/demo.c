// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpusim demo: a game with a stutter now and then, and a compute job that comes in bursts. */
#include <stdlib.h>

#include "client.h"

#define MS 1000000ULL
#define FRAME_NS (NS_PER_SECOND / 60)
#define FRAGMENT 0
#define VERTEX_COMPUTE 1

static int run_job(int context, struct gpusim_job job)
{
	int error = gpusim_submit(context, &job);

	return error ? error : gpusim_wait(context, 0);
}

static int game_frame(int context, uint64_t frame, uint64_t *seed)
{
	/* The scene grows heavier for ten seconds, and then lighter. */
	uint64_t scene_ns = (600 - llabs((long long)(frame % 1200) - 600)) * 10000;
	struct gpusim_job geometry = {
		.slot = VERTEX_COMPUTE,
		.work_ns = random_in(seed, (struct range){ 1 * MS, 2 * MS }),
	};
	struct gpusim_job pixels = {
		.slot = FRAGMENT,
		.work_ns = scene_ns + random_in(seed, (struct range){ 2 * MS, 3 * MS }),
	};
	int error;

	if (frame % 90 == 0) {
		geometry.fault_pages = 32;
		geometry.fault_ns = MS / 2;
	}
	if (frame % 400 == 200)
		pixels.work_ns = random_in(seed, (struct range){ 34 * MS, 50 * MS });
	error = run_job(context, geometry);
	return error ? error : run_job(context, pixels);
}

static int compute_batch(int context, uint64_t batch, uint64_t *seed)
{
	if (batch % 300 > 120 && batch % 8)
		return 0;
	return run_job(context,
		       (struct gpusim_job){
			       .slot = VERTEX_COMPUTE,
			       .priority = GPUSIM_LOW,
			       .work_ns = random_in(seed, (struct range){ 8 * MS, 24 * MS }),
		       });
}

static const struct actor {
	const char *name;
	uint64_t period_ns;
	int (*act)(int context, uint64_t turn, uint64_t *seed);
} actors[] = {
	{ "game", FRAME_NS, game_frame },
	{ "compute", 40 * MS, compute_batch },
};

static int play_part(const struct actor *actor, uint64_t until_ns)
{
	int context = gpusim_open(0), error = context < 0 ? context : 0;
	uint64_t seed = actor - actors;

	for (uint64_t turn = 1; !error && now_ns() < until_ns; turn++) {
		error = actor->act(context, turn, &seed);
		sleep_until((now_ns() / actor->period_ns + 1) * actor->period_ns);
	}
	return error ? complain(error, "%s on the simulated GPU", actor->name) : 0;
}

int demo_command(char **words)
{
	uint64_t for_ns = 0;
	const struct setting setting = { "for", SETTING_DURATION, &for_ns };
	int error = settings_parse(&setting, 1, words);

	if (error < 0)
		return error;
	for (size_t i = 0; i < LENGTH(actors); i++) {
		int pid = fork_named(actors[i].name);

		if (pid < 0)
			return pid;
		if (!pid)
			_exit(play_part(&actors[i], for_ns ? now_ns() + for_ns : UINT64_MAX) != 0);
	}
	return wait_for(-1);
}
