/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The poll feed traces nothing. It only keeps the time, for the sources that read files and devices. */
#pragma once

#include "observer/observer.h"

int poll_feed_open(struct observer *observer, struct feed **feed);
