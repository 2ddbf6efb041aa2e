/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Each app's frame rate and stutter, as text: of one run, and of two. */
#pragma once

#include <stdio.h>

#include "snapshots/snapshot.h"

/* Each writes nothing where no app presented a frame. The two runs are grouped alike. */
int apps_text_write(FILE *file, const struct snapshot *snapshot);
int apps_text_write_diff(FILE *file, const struct snapshot runs[2]);
