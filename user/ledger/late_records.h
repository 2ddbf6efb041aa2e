/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The records of the latest late frames, which a span has no room for. Its value finds one. */
#pragma once

#include "ledger/ledger.h"

#define LATE_RECORDS 32

/* Returns the value for the frame's span. */
u64 late_records_keep(struct ledger *ledger, const struct late_frame *record);

/* The value of the latest, or 0. */
u64 late_records_latest(const struct ledger *ledger);

/* NULL once LATE_RECORDS newer ones have come, and for a value of 0. */
const struct late_frame *late_records_find(const struct ledger *ledger, u64 value);
