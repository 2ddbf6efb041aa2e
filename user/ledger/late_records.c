// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "ledger/late_records.h"

#include <stdlib.h>

#include "ledger/state.h"

u64 late_records_keep(struct ledger *ledger, const struct late_frame *record)
{
	if (!ledger->late_records)
		ledger->late_records = calloc(LATE_RECORDS, sizeof(*record));
	if (!ledger->late_records)
		return 0;
	ledger->late_records[++ledger->late_record_count % LATE_RECORDS] = *record;
	return ledger->late_record_count;
}

u64 late_records_latest(const struct ledger *ledger)
{
	return ledger->late_record_count;
}

const struct late_frame *late_records_find(const struct ledger *ledger, u64 value)
{
	if (!value || ledger->late_record_count - value >= LATE_RECORDS)
		return NULL;
	return &ledger->late_records[value % LATE_RECORDS];
}
