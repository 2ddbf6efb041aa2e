/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What a viewer lists for a mark that is clicked, alike in every format. */
#pragma once

#include "views/timeline/mark.h"

/* A new object, whose values are text, numbers and `true`. */
json_t *mark_details(const struct mark *mark);

/* Says whose a mark is, from the labels of its span. */
void mark_attach_process(struct mark *mark, const struct labels *labels);

/* Adds a late frame's record to its mark, and the blocker to its name. Takes NULL too. */
void mark_attach_late_frame(struct mark *mark, const struct late_frame *late);
