// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/drm/idle.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "drm/state.h"
#include "model/presenter.h"
#include "util/files.h"

/* Of the kernel's drm_mode_card_res and drm_mode_crtc, which only libdrm's headers have. */
struct resources {
	u64 framebuffers, crtcs, connectors, encoders;
	u32 framebuffer_count, crtc_count, rest[6];
};

struct crtc_mode {
	u64 connectors;
	u32 connector_count, id, framebuffer, x, y, gamma_size, has_mode, mode[17];
};

#define GET_RESOURCES _IOWR('d', 0xa0, struct resources)
#define GET_CRTC _IOWR('d', 0xa1, struct crtc_mode)

struct search {
	struct driver_run *run;
	char card[NAME_SIZE]; /* the last that was asked */
	unsigned int count;
};

static void ask_card(struct search *search, int fd)
{
	const struct drm_state *drm = search->run->state;
	struct model *m = search->run->model;
	u32 ids[MAX_CRTCS];
	struct resources resources = { .crtcs = (uintptr_t)ids, .crtc_count = MAX_CRTCS };

	if (ioctl(fd, GET_RESOURCES, &resources))
		return;
	for (u32 index = 0; index < resources.crtc_count && index < MAX_CRTCS; index++) {
		struct crtc_mode crtc = { .id = ids[index] };

		if (ioctl(fd, GET_CRTC, &crtc) || !crtc.has_mode)
			continue;
		search->count++;
		/* Otherwise its flips might come under another name. */
		if (drm->follows_commits)
			counter_add(
				m,
				series_key(METRIC_FLIPS,
					   display_number(m, driver_name(m, search->card), index),
					   PROCESS_NONE, 0),
				0);
	}
}

static int see_connector(void *context, const char *connector)
{
	struct search *search = context;
	int length = (int)strcspn(connector, "-"), fd;
	char power[8], path[PATH_MAX];

	if (fnmatch("card*-*", connector, 0) ||
	    (!strncmp(connector, search->card, length) && !search->card[length]) ||
	    files_read(power, sizeof(power), "/sys/class/drm/%s/dpms", connector) <= 0 ||
	    strcmp(power, "On") != 0)
		return 0;
	snprintf(search->card, sizeof(search->card), "%.*s", length, connector);
	fd = open(files_path(path, sizeof(path), "/dev/dri/%s", search->card),
		  O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		ask_card(search, fd);
		close(fd);
	}
	return 0;
}

unsigned int drm_find_idle_displays(struct driver_run *run)
{
	struct search search = { run };

	/* Whoever opens a card that has no master becomes it, and would lock a compositor out. */
	if (apps_have_compositor(run->model))
		files_each(see_connector, &search, "/sys/class/drm");
	return search.count;
}
