/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Fills in the record of a late flip, of an app's late frame or of a pause. */
#pragma once

#include "frames/activity.h"
#include "model/frame.h"

/* Each starts from a zeroed record. */
void record_flip(struct late_frame *record, struct ledger *ledger, struct model *m,
		 const struct late_flip *late);
void record_present(struct late_frame *record, struct ledger *ledger, struct model *m,
		    const struct late_present *late);

/* gpu_record.c */
struct late_process record_process(struct ledger *ledger, u32 process, u64 ns);
void record_gpu(struct late_gpu *gpu, struct model *m, const struct activity *activity,
		struct stretch stretch);

/* For a GPU that tells its busy time only in later reports, once those must have come. */
void record_gpu_reports(struct late_gpu *gpu, struct ledger *ledger, struct stretch stretch);

#define SET_TEXT(field, text) text_copy(field, sizeof(field), (text) ?: "")
