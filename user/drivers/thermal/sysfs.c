// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/thermal/sysfs.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/files.h"
#include "util/text.h"

#define THERMAL "/sys/class/thermal"
/* Older kernels cut a type to this many characters. */
#define SHORT_TYPE 19

struct search {
	const struct kernel *kernel;
	struct thermal_files *files;
	struct cooler guess;
	unsigned int guesses;
};

bool thermal_names_gpu(const char *type)
{
	/* The last two scale the GPU's bus. */
	return !fnmatch("*@(gpu|g3d|mali|kgsl)*", type, FNM_EXTMATCH | FNM_CASEFOLD) &&
	       fnmatch("*@(gpubw|busmon)*", type, FNM_EXTMATCH) != 0;
}

bool thermal_names_devfreq(const char *type)
{
	return !fnmatch("thermal-devfreq-+([0-9])", type, FNM_EXTMATCH);
}

static void add_cooler(struct thermal_files *files, const struct cooler *cooler)
{
	if (files->cooler_count < ARRAY_SIZE(files->coolers))
		files->coolers[files->cooler_count++] = *cooler;
}

static bool is_named_after(const char *type, const struct kernel_gpu *gpu)
{
	char whole[96];

	snprintf(whole, sizeof(whole), "devfreq-%s", gpu->device_name);
	return strlen(type) < SHORT_TYPE ? !strcmp(type, whole) :
					   !strncmp(type, whole, strlen(type));
}

/* A devfreq device's cooler has one state for each of its clocks. */
static bool has_states_of(const char *name, const struct kernel_gpu *gpu)
{
	char text[1024], *rest = text;
	unsigned long clocks = 0;

	files_read(text, sizeof(text), "/sys/class/devfreq/%s/available_frequencies", gpu->devfreq);
	while (strtoull(rest, &rest, 10))
		clocks++;
	return files_read(text, sizeof(text), THERMAL "/%s/max_state", name) > 0 &&
	       strtoul(text, NULL, 10) + 1 == clocks;
}

static void meet_cooler(struct search *search, const char *name, const char *type)
{
	const struct kernel *kernel = search->kernel;
	struct cooler cooler = { 0 };

	text_copy(cooler.type, sizeof(cooler.type), type);
	snprintf(cooler.file, sizeof(cooler.file), THERMAL "/%.40s/cur_state", name);
	for (unsigned int i = 0; i < kernel->gpu_count; i++) {
		cooler.gpu = i;
		if (is_named_after(type, &kernel->gpus[i])) {
			add_cooler(search->files, &cooler);
			return;
		}
		if (thermal_names_devfreq(type) && has_states_of(name, &kernel->gpus[i])) {
			search->guess = cooler;
			search->guess.guessed = true;
			search->guesses++;
		}
	}
	cooler.gpu = 0;
	if (thermal_names_gpu(type))
		add_cooler(search->files, &cooler);
}

static int visit(void *context, const char *name)
{
	struct search *search = context;
	struct thermal_files *files = search->files;
	char type[96];

	if (files_read(type, sizeof(type), THERMAL "/%s/type", name) <= 0)
		return 0;
	if (!fnmatch("cooling_device*", name, 0))
		meet_cooler(search, name, type);
	else if (thermal_names_gpu(type) && files->zone_count < THERMAL_ZONES)
		snprintf(files->zones[files->zone_count++], sizeof(files->zones[0]),
			 THERMAL "/%.32s/temp", name);
	return 0;
}

static void find_in_kgsl(const struct kernel *kernel, unsigned int gpu, struct thermal_files *files)
{
	const char *name = kernel->gpus[gpu].name;
	struct cooler cooler = { .gpu = gpu };

	text_copy(cooler.type, sizeof(cooler.type), name);
	snprintf(cooler.file, sizeof(cooler.file), "/sys/class/kgsl/%s/thermal_pwrlevel", name);
	if (files_exist("%s", cooler.file))
		add_cooler(files, &cooler);
	if (!files->zone_count && files_exist("/sys/class/kgsl/%s/temp", name))
		snprintf(files->zones[files->zone_count++], sizeof(files->zones[0]),
			 "/sys/class/kgsl/%s/temp", name);
}

void thermal_find(const struct kernel *kernel, struct thermal_files *files)
{
	struct search search = { kernel, files };

	files->zone_count = files->cooler_count = 0;
	files_each(visit, &search, THERMAL);
	for (unsigned int i = 0; i < kernel->gpu_count; i++)
		if (!strcmp(kernel->gpus[i].driver, "kgsl"))
			find_in_kgsl(kernel, i, files);
	if (!files->cooler_count && search.guesses == 1)
		add_cooler(files, &search.guess);
}
