/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The one table of metrics. The model takes its numbers from here, and every view, the dump
 * format and the exporter take names, kinds and help.
 *
 * kind    HISTOGRAM; COUNTER; GAUGE; CLOCK, a counter of time that runs while something is on;
 *         AGE, a gauge that is stored as a timestamp and read as the time since.
 * place   what a series key's `place` numbers: an ENGINE, a GPU, a DISPLAY or NOWHERE.
 * detail  the labels in a key's `detail`: "a", "a,b" or "a,b,c" hold name numbers, "#a" a plain
 *         number, and "#hertz" is in kilohertz.
 * topic   the suffix of the sources that feed it, as in "kbase.jobs".
 */
#pragma once

// clang-format off
#define METRIC_TABLE(X) \
X(JOB_RUN, "job_run_seconds", HISTOGRAM, SECONDS, ENGINE, PROCESS, "", "jobs", \
  "One uninterrupted stay of a job on an engine, without its wait behind another.") \
X(JOB_WAIT, "job_wait_seconds", HISTOGRAM, SECONDS, ENGINE, PROCESS, "", "jobs", \
  "From a job's submission to its first run, dependencies included.") \
X(JOB_LATENCY, "job_latency_seconds", HISTOGRAM, SECONDS, ENGINE, PROCESS, "", "jobs", \
  "From a job's submission to its completion.") \
X(JOB_PREEMPTIONS, "job_preemptions_total", COUNTER, COUNT, ENGINE, PROCESS, "", "jobs", \
  "Runs that ended in a soft-stop.") \
X(JOB_PREEMPTED, "job_preempted_seconds_total", COUNTER, SECONDS, ENGINE, PROCESS, "", "jobs", \
  "Time from a soft-stop until the job ran again.") \
X(JOB_FAILURES, "job_failures_total", COUNTER, COUNT, ENGINE, PROCESS, "", "jobs", \
  "Jobs that ran and faulted, timed out or were killed, where the driver says so.") \
X(JOB_CANCELLATIONS, "job_cancellations_total", COUNTER, COUNT, ENGINE, PROCESS, "", "jobs", \
  "Jobs that were given up before they ran.") \
X(GPU_RESETS, "gpu_resets_total", COUNTER, COUNT, GPU, SHARED, "", "jobs", \
  "Resets of the GPU after a hang or a fault.") \
X(JOB_OLDEST_RUNNING, "job_oldest_running_seconds", GAUGE, SECONDS, ENGINE, SHARED, "", "jobs", \
  "How long the running job has run; 0 on an idle engine.") \
X(ENGINE_BUSY, "engine_busy_seconds_total", CLOCK, SECONDS, ENGINE, PROCESS, "", "jobs", \
  "Time with a job of this process running on this engine, the one in flight included.") \
X(PROCESS_BUSY, "process_busy_seconds_total", CLOCK, SECONDS, GPU, PROCESS, "", "jobs", \
  "Time with a job of this process on any engine: a union, so rows do not add up.") \
X(GPU_BUSY, "gpu_busy_seconds_total", CLOCK, SECONDS, GPU, SHARED, "", "jobs", \
  "Time with a job running on any engine.") \
X(GROUP_RESIDENT, "group_resident_seconds_total", CLOCK, SECONDS, GPU, PROCESS, "", "groups", \
  "On CSF, time holding a firmware slot. This is not busy time.") \
X(GROUP_WAIT, "group_wait_seconds", HISTOGRAM, SECONDS, GPU, PROCESS, "", "groups", \
  "On CSF, the wait for a firmware slot.") \
X(UID_BUSY, "uid_busy_seconds_total", COUNTER, SECONDS, GPU, SHARED, "#uid", "work", \
  "Busy time per user id, as the driver reports it.") \
X(POWER_STATE, "power_state_seconds_total", CLOCK, SECONDS, GPU, SHARED, "domain,state", "power", \
  "Time that a power domain spent in a state, from the first event that told its state.") \
X(POWER_UPS, "power_ups_total", COUNTER, COUNT, GPU, SHARED, "domain", "power", \
  "Changes of a power domain from off to on.") \
X(POWER_UP_TIME, "power_up_seconds", HISTOGRAM, SECONDS, GPU, SHARED, "domain", "power", \
  "From the request to power a domain up until it was on.") \
X(POWER_TRANSITION, "power_transition_seconds", HISTOGRAM, SECONDS, GPU, SHARED, "domain", \
  "power", "From the request to power a domain up or down until it settled.") \
X(FREQUENCY, "frequency_hertz", GAUGE, HERTZ, GPU, SHARED, "", "clock", \
  "The GPU's clock now.") \
X(FREQUENCY_TIME, "frequency_seconds_total", CLOCK, SECONDS, GPU, SHARED, "#hertz", "clock", \
  "Time at each clock.") \
X(TEMPERATURE, "temperature_celsius", GAUGE, CELSIUS, GPU, SHARED, "", "thermal", \
  "The temperature of the GPU's hottest zone.") \
X(THROTTLED, "throttled_seconds_total", CLOCK, SECONDS, GPU, SHARED, "", "thermal", \
  "Time with the GPU's clock capped.") \
X(PAGE_FAULTS, "page_faults_total", COUNTER, COUNT, GPU, PROCESS, "fault", "faults", \
  "GPU page faults: grow (harmless) or fatal.") \
X(PAGE_FAULT_PAGES, "page_fault_pages_total", COUNTER, COUNT, GPU, PROCESS, "fault", "faults", \
  "Pages that the driver added to serve page faults.") \
X(PAGE_FAULT_TIME, "page_fault_seconds", HISTOGRAM, SECONDS, GPU, PROCESS, "fault", "faults", \
  "From a page fault's interrupt until its pages were mapped.") \
X(GPU_MEMORY, "gpu_memory_bytes", GAUGE, BYTES, GPU, SHARED, "", "memory", \
  "Memory that the GPU driver holds.") \
X(PROCESS_MEMORY, "process_memory_bytes", GAUGE, BYTES, GPU, PROCESS, "", "memory", \
  "GPU memory that a process holds.") \
X(GPU_MEMORY_PEAK, "gpu_memory_peak_bytes", GAUGE, BYTES, GPU, SHARED, "", "memory", \
  "The most memory that the GPU driver held during the watch.") \
X(PROCESS_MEMORY_PEAK, "process_memory_peak_bytes", GAUGE, BYTES, GPU, PROCESS, "", "memory", \
  "The most GPU memory that a process held during the watch.") \
X(GPU_MEMORY_RISES, "gpu_memory_rises_total", COUNTER, COUNT, GPU, SHARED, "", "memory", \
  "Seconds in which the GPU driver's memory passed its peak.") \
X(PROCESS_MEMORY_RISES, "process_memory_rises_total", COUNTER, COUNT, GPU, PROCESS, "", "memory", \
  "Seconds in which a process's GPU memory passed its peak.") \
X(HARDWARE_COUNTER, "hardware_counter_total", COUNTER, COUNT, GPU, SHARED, "counter", "counters", \
  "A GPU counter, under the driver's name for it.") \
X(HARDWARE_EXACT, "hardware_exact_total", COUNTER, COUNT, GPU, SHARED, "counter", \
  "counters", "The part of a GPU counter that is surely of the process that it was given to.") \
X(HARDWARE_PER_SECOND, "hardware_per_second", GAUGE, AMOUNT, GPU, SHARED, "figure", "counters", \
  "A figure from the GPU's counters, for each second.") \
X(HARDWARE_PER_FRAME, "hardware_per_frame", GAUGE, AMOUNT, GPU, SHARED, "figure", "counters", \
  "A figure from the GPU's counters, for each frame.") \
X(HARDWARE_USE, "hardware_use_ratio", GAUGE, RATIO, GPU, SHARED, "figure", "counters", \
  "A figure from the GPU's counters, as a part of the most that it could be.") \
X(HARDWARE_EXACT_SHARE, "hardware_exact_ratio", GAUGE, RATIO, GPU, SHARED, "figure", "counters", \
  "The part of a figure that is surely of the process that it was given to.") \
X(PROCESS_PER_SECOND, "process_hardware_per_second", GAUGE, AMOUNT, GPU, SHARED, "figure", \
  "counters", "A figure from a process's part of the GPU's counters, for each second.") \
X(PROCESS_PER_FRAME, "process_hardware_per_frame", GAUGE, AMOUNT, GPU, SHARED, "figure", \
  "counters", "A figure from a process's part of the GPU's counters, for each of its frames.") \
X(PROCESS_USE, "process_hardware_use_ratio", GAUGE, RATIO, GPU, SHARED, "figure", "counters", \
  "A figure from a process's part of the GPU's counters, as a part of the most that it could be.") \
X(HARDWARE_MEAN, "hardware_counter_mean", GAUGE, MEAN, GPU, SHARED, "counter", "counters", \
  "A GPU counter that is a rate or a percentage, weighted by time, under its maker's name.") \
X(FLIPS, "flips_total", COUNTER, COUNT, DISPLAY, SHARED, "", "flips", \
  "Screen updates. A vblank wait is none.") \
X(FLIP_INTERVAL, "flip_interval_seconds", HISTOGRAM, SECONDS, DISPLAY, SHARED, "", "flips", \
  "Time from one screen update to the next.") \
X(REFRESH_PERIOD, "refresh_period_seconds", GAUGE, SECONDS, DISPLAY, SHARED, "", "flips", \
  "The display's refresh period, as measured.") \
X(LAST_FLIP_AGE, "last_flip_age_seconds", AGE, SECONDS, DISPLAY, SHARED, "", "flips", \
  "Time since the last screen update.") \
X(FLIP_STAGE, "flip_stage_seconds", HISTOGRAM, SECONDS, DISPLAY, SHARED, "stage", "frames", \
  "Time of a framebuffer in wait-fence, wait-apply, wait-flip or on-screen.") \
X(FRAME_LATENCY, "frame_latency_seconds", HISTOGRAM, SECONDS, DISPLAY, PROCESS, "", "frames", \
  "From the request for a flip to the screen, by the committing process.") \
X(LATE_FRAMES, "late_frames_total", COUNTER, COUNT, DISPLAY, SHARED, "cause,reason,blocker", \
  "flips", "Frames that reached the screen later than their cadence, by cause.") \
X(APP_FRAMES, "app_frames_total", COUNTER, COUNT, NOWHERE, PROCESS, "", "apps", \
  "Frames that a process presented, each counted once.") \
X(APP_FRAME_INTERVAL, "app_frame_interval_seconds", HISTOGRAM, SECONDS, NOWHERE, PROCESS, "", \
  "apps", "Time from one frame of a window to its next, pauses included.") \
X(APP_FRAME_CPU, "app_frame_cpu_seconds", HISTOGRAM, SECONDS, NOWHERE, PROCESS, "state", "apps", \
  "The part of a frame's time that its thread spent in a state.") \
X(APP_FRAME_GPU, "app_frame_gpu_seconds", HISTOGRAM, SECONDS, NOWHERE, PROCESS, "", "apps", \
  "From the hand-over of a frame's GPU work to its end, where fences or markers tell.") \
X(APP_FRAME_LATENCY, "app_frame_latency_seconds", HISTOGRAM, SECONDS, NOWHERE, PROCESS, "", \
  "apps", "From a frame being presented to the screen.") \
X(APP_FRAMES_DROPPED, "app_frames_dropped_total", COUNTER, COUNT, NOWHERE, PROCESS, "", "apps", \
  "Frames that were presented and never shown.") \
X(APP_LATE_FRAMES, "app_late_frames_total", COUNTER, COUNT, NOWHERE, PROCESS, \
  "cause,reason,blocker", "apps", "Frames of a process that overran their budget, by cause.") \
X(APP_FRAME_WORK, "app_frame_work_seconds", HISTOGRAM, SECONDS, NOWHERE, PROCESS, "", "apps", \
  "On Android, from the start of the work on a frame until it was drawn and handed over.") \
X(APP_JANKY_FRAMES, "app_janky_frames_total", COUNTER, COUNT, NOWHERE, PROCESS, "jank", "apps", \
  "On Android, frames that SurfaceFlinger calls janky, by its kinds of jank.") \
X(APP_PAUSES, "app_pauses_total", COUNTER, COUNT, NOWHERE, PROCESS, "state", "apps", \
  "Gaps of over 500 ms after a steady cadence, by what the thread mostly did.") \
X(SOURCE_AGE, "source_last_event_age_seconds", GAUGE, SECONDS, NOWHERE, SHARED, "source", "", \
  "Time since a source last saw an event that changed something.") \
X(ANOMALIES, "anomalies_total", COUNTER, COUNT, NOWHERE, SHARED, "source,anomaly", "", \
  "Odd, skipped or lost events.")
// clang-format on

enum metric_id {
	METRIC_NONE,
#define X(id, ...) METRIC_##id,
	METRIC_TABLE(X)
#undef X
	METRIC_COUNT
};

/* Or-ed into a metric's number, this marks the series as an estimate. */
#define METRIC_ESTIMATE 0x80
