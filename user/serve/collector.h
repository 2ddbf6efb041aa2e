/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The process that watches: it keeps the totals, and writes every document from them. */
#pragma once

#include "serve/network.h"

/* Runs until a signal asks it to stop. Reports its own failure. */
int collector_run(const struct serve_options *options, struct network *network);
