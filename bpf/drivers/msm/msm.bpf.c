// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Follows msm's submits and its GPU's sleep. */
#include "kernel/side.h"

#include "kernel/pending.h"
#include "kernel/record.h"
#include "msm/msm.h"

DRIVER_STATE(struct msm_state, state);

RECORD_PROGRAM(submit, MSM_SUBMIT, msm_on_submit, &state)
RECORD_PROGRAM(flush, MSM_FLUSH, msm_on_flush, &state)
RECORD_PROGRAM(retired, MSM_RETIRED, msm_on_retired, &state)

SEC("raw_tp")
int resume(u64 *arguments)
{
	msm_on_power(MODEL, &state, true);
	return 0;
}

SEC("raw_tp")
int suspend(u64 *arguments)
{
	msm_on_power(MODEL, &state, false);
	return 0;
}
