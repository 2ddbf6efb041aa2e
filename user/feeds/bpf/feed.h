/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The BPF feed: the model runs in the kernel. */
#pragma once

#include "observer/observer.h"

int bpf_feed_open(struct observer *observer, struct feed **feed);
