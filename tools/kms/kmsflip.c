// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kmsflip: plays a script of frames on a virtual display. See README.md. */
#include <inttypes.h>
#include <string.h>
#include <sys/prctl.h>

#include "renderer.h"
#include "screen.h"

#define MAX_SCENES 32

struct scene {
	const char *name, *driver, *device, *app_name, *hog_name;
	uint64_t crtcs, planes, rounds, seed;
	uint64_t frames, hertz, every, slot, tiles;
	uint64_t sleep_ns, fault_ns, fault_pages, hog_ns;
	struct range job, app;
	bool blocking, legacy, finish, refused, log, eventless, pointer, waits, hog_yields;
};

struct player {
	struct screen screen;
	struct renderer own, app, hog;
	uint64_t seed;
};

static int scene_parse(struct scene *scene, char **words)
{
	const struct setting settings[] = {
		{ "name", SETTING_TEXT, &scene->name },
		{ "driver", SETTING_TEXT, &scene->driver },
		{ "device", SETTING_TEXT, &scene->device },
		{ "app-name", SETTING_TEXT, &scene->app_name },
		{ "hog-name", SETTING_TEXT, &scene->hog_name },
		{ "crtcs", SETTING_NUMBER, &scene->crtcs },
		{ "planes", SETTING_NUMBER, &scene->planes },
		{ "rounds", SETTING_NUMBER, &scene->rounds },
		{ "seed", SETTING_NUMBER, &scene->seed },
		{ "frames", SETTING_NUMBER, &scene->frames },
		{ "hz", SETTING_NUMBER, &scene->hertz },
		{ "every", SETTING_NUMBER, &scene->every },
		{ "slot", SETTING_NUMBER, &scene->slot },
		{ "tiles", SETTING_NUMBER, &scene->tiles },
		{ "sleep", SETTING_DURATION, &scene->sleep_ns },
		{ "fault", SETTING_DURATION, &scene->fault_ns },
		{ "fault-pages", SETTING_NUMBER, &scene->fault_pages },
		{ "hog", SETTING_DURATION, &scene->hog_ns },
		{ "hog-yields", SETTING_FLAG, &scene->hog_yields },
		{ "job", SETTING_RANGE, &scene->job },
		{ "app", SETTING_RANGE, &scene->app },
		{ "blocking", SETTING_FLAG, &scene->blocking },
		{ "legacy", SETTING_FLAG, &scene->legacy },
		{ "finish", SETTING_FLAG, &scene->finish },
		{ "refused", SETTING_FLAG, &scene->refused },
		{ "eventless", SETTING_FLAG, &scene->eventless },
		{ "pointer", SETTING_FLAG, &scene->pointer },
		{ "waits", SETTING_FLAG, &scene->waits },
		{ "log", SETTING_FLAG, &scene->log },
	};

	return settings_parse(settings, LENGTH(settings), words);
}

/* Submits the jobs of one frame. `fence` becomes that of our own job, if there is one. */
static int render(struct player *player, const struct scene *scene, int *fence)
{
	struct gpusim_job job = { .slot = scene->slot, .tiles = scene->tiles };
	int error = 0;

	if (scene->hog_ns) {
		job.work_ns = scene->hog_ns;
		job.priority = scene->hog_yields ? GPUSIM_LOW : GPUSIM_MEDIUM;
		error = renderer_ask(&player->hog, job, false);
		job.priority = GPUSIM_MEDIUM;
	}
	if (!error && scene->app.most) {
		job.work_ns = random_in(&player->seed, scene->app);
		error = renderer_ask(&player->app, job, true);
	}
	if (error || !scene->job.most)
		return error;
	job.work_ns = random_in(&player->seed, scene->job);
	job.fault_ns = scene->fault_ns;
	job.fault_pages = scene->fault_ns ? scene->fault_pages ?: 32 : 0;
	*fence = renderer_submit(&player->own, job);
	if (*fence < 0)
		return *fence;
	return scene->finish || scene->legacy ? fence_wait(*fence) : 0;
}

static int expect(struct screen *screen, enum commit_style style, int expected)
{
	int result = screen_commit(screen, style, -1);

	if (result == expected)
		return 0;
	return complain(result ? result : -EPROTO, "a commit should have given %d", expected);
}

static int play_frame(struct player *player, const struct scene *scene)
{
	enum commit_style style = scene->blocking ? COMMIT_BLOCKING : COMMIT_NONBLOCKING;
	struct screen *screen = &player->screen;
	int fence = -1, error = 0;
	uint64_t commit_ns;

	if (scene->waits)
		return screen_wait_sequence(screen);
	if (scene->eventless || scene->pointer)
		style = scene->pointer ? COMMIT_POINTER : COMMIT_EVENTLESS;
	if (scene->every > 1)
		error = screen_wait_vblanks(screen, scene->every - 1);
	if (!error && scene->refused)
		error = expect(screen, COMMIT_TEST_ONLY, 0) ?:
							      expect(screen, COMMIT_INVALID, -ENOSPC);
	if (!error)
		error = render(player, scene, &fence);
	if (error)
		return error;
	commit_ns = now_ns();
	error = screen_commit(screen, scene->legacy ? COMMIT_LEGACY : style,
			      scene->finish ? -1 : fence);
	if (error)
		return complain(error, "committing a frame");
	if (scene->refused && !scene->blocking)
		error = expect(screen, COMMIT_NONBLOCKING, -EBUSY);
	if (!error)
		error = screen_wait_flips(screen);
	if (!error && scene->log)
		printf("{\"framebuffer\": %u, \"commit_ns\": %" PRIu64 ", \"fence_ns\": %" PRIu64
		       ", \"flip_ns\": %" PRIu64 ", \"sequence\": %u}\n",
		       screen->heads->buffers[0][screen->front], commit_ns,
		       fence < 0 ? 0 : fence_signalled_ns(fence), screen->flip_ns,
		       screen->sequence);
	if (fence >= 0)
		close(fence);
	return error;
}

static int play_scene(struct player *player, const struct scene *scene)
{
	int error = screen_set_rate(&player->screen, scene->hertz);

	if (scene->sleep_ns)
		sleep_until(now_ns() + scene->sleep_ns);
	for (uint64_t frame = 0; !error && scene->hertz && frame < scene->frames; frame++)
		error = play_frame(player, scene);
	return error;
}

/* The other processes start first, so that they do not hold the card open. */
static int prepare(struct player *player, const struct scene *scenes, size_t count)
{
	int error = 0;

	prctl(PR_SET_NAME, scenes->name);
	prctl(PR_SET_TIMERSLACK, 1UL);
	player->seed = scenes->seed;
	for (const struct scene *scene = scenes; !error && scene < scenes + count; scene++) {
		if (scene->app.most)
			error = renderer_start(&player->app, scenes->device, scene->app_name);
		if (!error && scene->hog_ns)
			error = renderer_start(&player->hog, scenes->device, scene->hog_name);
	}
	for (const struct scene *scene = scenes; !error && scene < scenes + count; scene++)
		if (scene->job.most)
			error = renderer_start(&player->own, scenes->device, NULL);
	return error ?: screen_open(&player->screen, scenes->driver, scenes->crtcs, scenes->planes);
}

/* Returns the number of scenes. */
static int script_parse(struct scene *scenes, char **words)
{
	int count = 0;

	scenes[0] =
		(struct scene){ "kmsflip",    "vkms",	   .app_name = "game", .hog_name = "hog",
				.crtcs = 1,   .planes = 1, .rounds = 1,	       .seed = 1,
				.frames = 60, .hertz = 60 };
	for (;; words++) {
		int taken = scene_parse(&scenes[count++], words);

		if (taken < 0)
			return taken;
		words += taken;
		if (!*words)
			return count;
		if (count == MAX_SCENES)
			return complain(-E2BIG, "more than %d scenes", MAX_SCENES);
		scenes[count] = scenes[0];
		scenes[count].frames = 1;
		scenes[count].sleep_ns = 0;
	}
}

int main(int argc, char **argv)
{
	static struct scene scenes[MAX_SCENES];
	static struct player player;
	int count = script_parse(scenes, argv + 1);
	int error = count < 0 ? count : prepare(&player, scenes, (size_t)count);

	for (uint64_t round = 0; !error && (!scenes->rounds || round < scenes->rounds); round++)
		for (int i = 0; !error && i < count; i++)
			error = play_scene(&player, &scenes[i]);
	return error != 0;
}
