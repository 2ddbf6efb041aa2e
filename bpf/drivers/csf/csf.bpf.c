// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's ktrace events pass pointers, so these read their records. */
#include "kernel/pending.h"
#include "kernel/record.h"
#include "csf/csf.h"

DRIVER_STATE(struct csf_state, state);

RECORD_PROGRAM(slot_running, CSF_SLOT_RUNNING, csf_slot_event, &state)
RECORD_PROGRAM(slot_started, CSF_SLOT_STARTED, csf_slot_event, &state)
RECORD_PROGRAM(slot_stopped, CSF_SLOT_STOPPED, csf_slot_event, &state)
RECORD_PROGRAM(slot_cleaned, CSF_SLOT_CLEANED, csf_cleaned, &state)
RECORD_PROGRAM(kicked, CSF_KICKED, csf_group_event, &state)
RECORD_PROGRAM(made_runnable, CSF_MADE_RUNNABLE, csf_group_event, &state)
RECORD_PROGRAM(made_runnable_r36, CSF_MADE_RUNNABLE_R36, csf_group_event, &state)
RECORD_PROGRAM(suspended, CSF_SUSPENDED, csf_group_event, &state)
RECORD_PROGRAM(still_runnable, CSF_STILL_RUNNABLE, csf_group_event, &state)
RECORD_PROGRAM(descheduled, CSF_DESCHEDULED, csf_group_event, &state)
RECORD_PROGRAM(queue_fault, CSF_QUEUE_FAULT, csf_failure, &state)
RECORD_PROGRAM(queue_fault_r36, CSF_QUEUE_FAULT_R36, csf_failure, &state)
RECORD_PROGRAM(timeout, CSF_TIMEOUT, csf_failure, &state)
RECORD_PROGRAM(timeout_r36, CSF_TIMEOUT_R36, csf_failure, &state)
RECORD_PROGRAM(evicted, CSF_EVICTED, csf_failure, &state)
RECORD_PROGRAM(reset, CSF_RESET, csf_reset, &state)
RECORD_PROGRAM(idle_set, CSF_IDLE_SET, csf_idle_event, &state)
RECORD_PROGRAM(idle_clear, CSF_IDLE_CLEAR, csf_idle_event, &state)
RECORD_PROGRAM(gpu_on, CSF_GPU_ON, csf_power_event, &state)
RECORD_PROGRAM(gpu_off, CSF_GPU_OFF, csf_power_event, &state)
RECORD_PROGRAM(mcu_booting, CSF_MCU_BOOTING, csf_power_event, &state)
RECORD_PROGRAM(mcu_on, CSF_MCU_ON, csf_power_event, &state)
RECORD_PROGRAM(mcu_halting, CSF_MCU_HALTING, csf_power_event, &state)
RECORD_PROGRAM(mcu_off, CSF_MCU_OFF, csf_power_event, &state)
RECORD_PROGRAM(mcu_falling_asleep, CSF_MCU_FALLING_ASLEEP, csf_power_event, &state)
RECORD_PROGRAM(mcu_asleep, CSF_MCU_ASLEEP, csf_power_event, &state)
