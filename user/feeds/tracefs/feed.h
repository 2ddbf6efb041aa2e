/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The tracefs feed: the kernel's trace buffer, decoded here. */
#pragma once

#include "observer/observer.h"

int tracefs_feed_open(struct observer *observer, struct feed **feed);
