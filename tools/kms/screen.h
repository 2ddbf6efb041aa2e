/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A virtual display, driven through libdrm. Failures are negative errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SCREEN_CRTCS 2
#define SCREEN_PLANES 2
#define SCREEN_BUFFERS 2

struct head {
	uint32_t crtc;
	uint32_t connector;
	uint32_t planes[SCREEN_PLANES]; /* the primary one first */
	uint32_t buffers[SCREEN_PLANES][SCREEN_BUFFERS];
};

struct screen {
	int fd;
	unsigned int head_count;
	unsigned int plane_count;
	struct head heads[SCREEN_CRTCS];
	unsigned int front;	  /* the buffer that was committed last */
	unsigned int outstanding; /* flips whose event has not come */
	uint64_t hertz;		  /* 0 while off */
	uint64_t flip_ns;	  /* of the last event */
	uint32_t sequence;
};

enum commit_style {
	COMMIT_NONBLOCKING,
	COMMIT_BLOCKING,
	COMMIT_LEGACY,	  /* takes no fence */
	COMMIT_EVENTLESS, /* a blocking one that asks for no event */
	COMMIT_POINTER,	  /* moves the cursor plane, and shows no other buffer */
	COMMIT_TEST_ONLY,
	COMMIT_INVALID, /* one that the driver's check refuses */
};

int screen_open(struct screen *screen, const char *driver, unsigned int crtcs, unsigned int planes);

/* 0 turns the display off. */
int screen_set_rate(struct screen *screen, uint64_t hertz);

/* Shows the other buffer once `fence`, which may be -1, has signalled. */
int screen_commit(struct screen *screen, enum commit_style style, int fence);
int screen_wait_flips(struct screen *screen);

/* Waits for an event, as a client that paces itself does. */
int screen_wait_vblanks(struct screen *screen, unsigned int count);

/* The same for one vblank, through the ioctl that Xorg prefers. */
int screen_wait_sequence(struct screen *screen);
