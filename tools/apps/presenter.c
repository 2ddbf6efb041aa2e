// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* presenter: calls a library's swap on a script. See README.md. */
#include <dlfcn.h>
#include <inttypes.h>
#include <sys/prctl.h>

#include "../kms/renderer.h"
#include "stalls.h"

#define MAX_SCENES 32
#define EGL_PLATFORM_SURFACELESS_MESA 0x31dd

typedef int swap_fn(void *, void *);

struct scene {
	const char *name, *library, *call, *stall;
	uint64_t frames, windows, period_ns, work_ns, job_ns, hog_ns, stall_ns;
	bool always, lookup, log;
	swap_fn *swap;
};

static struct renderer own, hog;
static void *display;

static int scene_parse(struct scene *scene, char **words)
{
	const struct setting settings[] = {
		{ "name", SETTING_TEXT, &scene->name },
		{ "library", SETTING_TEXT, &scene->library },
		{ "call", SETTING_TEXT, &scene->call },
		{ "stall", SETTING_TEXT, &scene->stall },
		{ "frames", SETTING_NUMBER, &scene->frames },
		{ "windows", SETTING_NUMBER, &scene->windows },
		{ "period", SETTING_DURATION, &scene->period_ns },
		{ "work", SETTING_DURATION, &scene->work_ns },
		{ "job", SETTING_DURATION, &scene->job_ns },
		{ "hog", SETTING_DURATION, &scene->hog_ns },
		{ "for", SETTING_DURATION, &scene->stall_ns },
		{ "always", SETTING_FLAG, &scene->always },
		{ "lookup", SETTING_FLAG, &scene->lookup },
		{ "log", SETTING_FLAG, &scene->log },
	};

	return settings_parse(settings, LENGTH(settings), words);
}

static int prepare(struct scene *scene, void *library)
{
	void *(*look_up)(const char *) = dlsym(library, "eglGetProcAddress");
	void *(*get_display)(int, void *, void *) = dlsym(library, "eglGetPlatformDisplay");
	int error = scene->stall ? stall_prepare(scene->stall) : 0;

	scene->swap = scene->lookup && look_up ? look_up(scene->call) : dlsym(library, scene->call);
	if (!scene->swap)
		return complain(-ENOENT, "%s", scene->call);
	/* A function that was looked up reaches the vendor of its display. */
	if (scene->lookup && get_display)
		display = get_display(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	if (!error && scene->hog_ns)
		error = renderer_start(&hog, NULL, "hog");
	return !error && scene->job_ns ? renderer_start(&own, NULL, NULL) : error;
}

static int draw(const struct scene *scene)
{
	int error = 0, fence;

	compute_for(scene->work_ns);
	if (scene->hog_ns)
		error = renderer_ask(&hog, (struct gpusim_job){ .work_ns = scene->hog_ns }, false);
	if (error || !scene->job_ns)
		return error;
	fence = renderer_submit(&own, (struct gpusim_job){ .work_ns = scene->job_ns });
	if (fence < 0)
		return fence;
	error = fence_wait(fence);
	close(fence);
	return error;
}

static int play_scene(const struct scene *scene)
{
	int error = scene->stall ? stall(scene->stall, scene->stall_ns) : 0;

	for (uint64_t frame = 0; !error && frame < scene->frames; frame++) {
		uint64_t start_ns = now_ns();

		if (frame && scene->always && scene->stall)
			error = stall(scene->stall, scene->stall_ns);
		error = error ?: draw(scene);
		if (scene->period_ns)
			sleep_until(start_ns + scene->period_ns);
		if (scene->log)
			printf("swap at %" PRIu64 "\n", now_ns());
		/* EGL refuses a surface that it did not make, and that is all that happens. */
		for (uintptr_t window = 2; window < 2 + scene->windows; window++)
			scene->swap(display, (void *)window); // NOLINT(performance-no-int-to-ptr)
	}
	return error;
}

int main(int argc, char **argv)
{
	static struct scene scenes[MAX_SCENES] = {
		{ "presenter", "libEGL.so.1", "eglSwapBuffers", .frames = 60, .windows = 1,
		  .period_ns = 12000000, .work_ns = 2000000, .stall_ns = 40000000 }
	};
	int count = 0, error = 0;
	void *library;

	for (char **words = argv + 1;; words++) {
		int taken = scene_parse(&scenes[count++], words);

		if (taken < 0)
			return 1;
		words += taken;
		if (!*words)
			break;
		if (count == MAX_SCENES)
			return complain(-E2BIG, "more than %d scenes", MAX_SCENES) != 0;
		scenes[count] = scenes[0];
		scenes[count].frames = 1;
		scenes[count].stall = NULL;
	}
	name_process(scenes->name);
	prctl(PR_SET_TIMERSLACK, 1UL);
	library = dlopen(scenes->library, RTLD_NOW);
	if (!library)
		return complain(-ENOENT, "%s", dlerror()) != 0;
	for (int i = 0; !error && i < count; i++)
		error = prepare(&scenes[i], library);
	for (int i = 0; !error && i < count; i++)
		error = play_scene(&scenes[i]);
	return error != 0;
}
