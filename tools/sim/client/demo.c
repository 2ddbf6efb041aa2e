// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpusim demo: a game, a compositor and a compute job, with a stutter now and then. */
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
	struct gpusim_job geometry = {
		.slot = VERTEX_COMPUTE,
		.work_ns = random_in(seed, (struct range){ 1 * MS, 2 * MS }),
	};
	struct gpusim_job pixels = {
		.slot = FRAGMENT,
		.work_ns = random_in(seed, (struct range){ 4 * MS, 6 * MS }),
	};
	int error;

	if (frame % 90 == 0) {
		geometry.fault_pages = 32;
		geometry.fault_ns = MS / 2;
	}
	if (frame % 200 == 0)
		pixels.work_ns = 28 * MS;
	error = run_job(context, geometry);
	return error ? error : run_job(context, pixels);
}

static int compositor_frame(int context, uint64_t frame, uint64_t *seed)
{
	return run_job(context,
		       (struct gpusim_job){
			       .slot = FRAGMENT,
			       .priority = GPUSIM_HIGH,
			       .work_ns = random_in(seed, (struct range){ MS, 3 * MS / 2 }),
		       });
}

static int compute_batch(int context, uint64_t batch, uint64_t *seed)
{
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
	{ "compositor", FRAME_NS, compositor_frame },
	{ "compute", 100 * MS, compute_batch },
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
