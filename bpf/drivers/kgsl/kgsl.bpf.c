// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kgsl's arguments are pointers that change between releases; its records are steady. */
#include "kernel/pending.h"
#include "kernel/record.h"
#include "kgsl/kgsl.h"

DRIVER_STATE(struct kgsl_state, state);

RECORD_PROGRAM(queued, KGSL_QUEUED, kgsl_queued, &state)
RECORD_PROGRAM(submitted, KGSL_SUBMITTED, kgsl_submitted, &state)
RECORD_PROGRAM(retired, KGSL_RETIRED, kgsl_retired, &state)
RECORD_PROGRAM(batch_fault, KGSL_BATCH_FAULT, kgsl_batch_fault, &state)
RECORD_PROGRAM(state_asked, KGSL_STATE_ASKED, kgsl_state_asked, &state)
RECORD_PROGRAM(state_set, KGSL_STATE_SET, kgsl_state_set, &state)
RECORD_PROGRAM(page_fault, KGSL_PAGE_FAULT, kgsl_page_fault, &state)
