/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Displays, cost per frame and late frames, as text. */
#pragma once

#include <stdio.h>

#include "snapshots/snapshot.h"

/* Each of its parts ends with an empty line. Writes nothing when there is nothing to say. */
void frames_text_write(FILE *file, const struct snapshot *snapshot);

/*
 * One line without the frame's time, safe for a terminal:
 * "16.7 ms late: the GPU finished late, held by hog for 20.0 ms; GPU 72% busy". Returns `out`.
 */
char *late_frame_describe(char *out, size_t size, const struct late_frame *frame);

/* Two more such lines, which may be empty: the frame's stages, and who had the GPU meanwhile. */
char *late_frame_describe_stages(char *out, size_t size, const struct late_frame *frame);
char *late_frame_describe_gpu(char *out, size_t size, const struct late_frame *frame);
