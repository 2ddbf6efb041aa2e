/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A watch whose processes are added up in groups. */
#pragma once

#include "watch/watch.h"

/* Wraps `*watch`, which stays as it is on failure. `keys` are enum group_key bits. */
int watch_group(struct watch **watch, unsigned int keys);
