// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/drm/explain.h"

#include <string.h>

#include "drivers/common/common.h"
#include "drm/state.h"

/* So many flips make a head a display, and not the first moments of another's counter. */
#define SURELY_A_DISPLAY 8
/* Half a second's worth. */
#define MANY_VBLANKS 30

/* A CRTC index under which several cards that cannot be named have flipped, or -1. */
static int shared_crtc(const struct drm_state *drm)
{
	for (int index = 0; drm && index < MAX_CRTCS; index++) {
		const struct head *heads = drm->crtcs[index].heads;
		int displays = 0;

		for (int i = 0; i < MAX_HEADS; i++)
			displays += !heads[i].card && heads[i].flips >= SURELY_A_DISPLAY;
		if (displays > 1)
			return index;
	}
	return -1;
}

struct seen {
	u64 flips;
	u64 vblanks;
	bool estimate;
};

static struct seen seen_by(const struct drm_state *drm)
{
	struct seen seen = { 0 };

	for (int i = 0; i < MAX_CRTCS * MAX_HEADS; i++) {
		const struct head *head = &drm->crtcs[i / MAX_HEADS].heads[i % MAX_HEADS];

		seen.flips += head->flips;
		seen.vblanks += head->vblanks;
		seen.estimate |= head->estimate;
	}
	return seen;
}

static void explain_flips(const struct drm_state *drm, struct source *source)
{
	static const char remedy[] = "watch the live kernel with BTF and kprobes";
	struct seen seen = seen_by(drm);
	int index = shared_crtc(drm);

	if (drm->displays_on && !seen.flips && (drm->follows_commits || !seen.vblanks))
		source_explain(
			source, "idle", "",
			"the display is on and has not flipped: nothing on it changed, or X draws straight into the buffer on screen");
	if (index >= 0)
		source_explain_more(
			source, "shared-crtc",
			"watch the live kernel with BTF and kprobes, which name the cards",
			"several cards say crtc=%d, so their flips are added up", index);
	if (!drm->follows_commits && seen.vblanks >= MANY_VBLANKS && 10 * seen.flips < seen.vblanks)
		source_explain_more(
			source, "no-flip-events", remedy,
			"vblanks came with hardly a flip: the screen was still, or its driver sends no event for a flip, as on Snapdragon, MediaTek and Pixel phones");
	else if (drm->eventless_swaps && seen.estimate)
		source_explain_more(
			source, "eventless", "",
			"this driver's commits have no event, so each is taken to be on screen at the next vblank");
	else if (seen.estimate && drm->follows_sends)
		source_explain_more(
			source, "driver-sent", remedy,
			"this driver sends its flips' events itself, so their CRTC and vblank are inferred");
	else if (seen.estimate)
		source_explain_more(
			source, "tracepoints-only", "use the BPF feed, on a kernel with kprobes",
			"flips are an estimate: Xorg's waits for a vblank look the same");
}

/* Link-time optimisation can leave a function to probe that the kernel's own calls go around. */
static void explain_frames(const struct drm_state *drm, struct source *source)
{
	bool flipped = seen_by(drm).flips >= SURELY_A_DISPLAY;

	if (source->state == SOURCE_SILENT && flipped && drm->swaps && !drm->sends)
		source_explain(
			source, "bypassed", "",
			"late frames are found from the flips alone: this kernel has inlined the sending of events");
	else if (source->state == SOURCE_SILENT && flipped)
		source_explain(
			source, "bypassed",
			"if /sys/kernel/debug/kprobes/enabled reads 0, write 1 to it",
			"late frames are found from the flips alone: kprobes are switched off, or "
			"the display's driver does not use the atomic helpers");
	else if (2 * drm->eventless_swaps > drm->swaps)
		source_explain_more(source, "eventless", "",
				    "no stages or latency: this driver's commits have no event");
	else if (drm->swaps >= SURELY_A_DISPLAY && 2 * drm->unrequested_swaps > drm->swaps)
		source_explain_more(
			source, "request-unseen", "",
			"no latency, wait-fence or causes: commits reach the display without passing the probe on their request");
}

void drm_explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct drm_state *drm = run->state;

	if (drm && number == DRM_FLIPS)
		explain_flips(drm, source);
	else if (drm && drm->follows_commits && source->state != SOURCE_MISSING)
		explain_frames(drm, source);
	if (number != DRM_FRAMES || source->state != SOURCE_MISSING || source->absent)
		return;
	if (!run->kernel) {
		driver_withdraw(source, "not-in-trace",
				"no tracepoint tells the stages of a frame");
		return;
	}
	if (strcmp(run->feed, "bpf") != 0)
		source_explain(source, "needs-bpf",
			       "use the BPF feed, on a kernel with BTF and kprobes",
			       "no tracepoint tells the stages of a frame");
	source_explain_more(source, source->code, NULL,
			    "late frames are found from the flips alone");
}
