// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "findings/table.h"

#include "findings/inquiry.h"

#define LATE "{late_frames_total} of {whose} {frames_total:frame}"
#define BY ", by up to {worst_late_seconds}"
#define RUNS "{who} runs at {fps} fps"

// clang-format off
const struct finding_kind finding_kinds[FINDING_CODES] = {
	[FINDING_BLOCKED] = {
		"blocked-by-other-process", test_late_frames,
		"{blocker} held the GPU and made " LATE " late[" BY "][, while using {blocker_busy_share} of the GPU's time].",
		"Give {blocker} a lower GPU priority, split its jobs[ of up to {blocker_run_seconds}], or run it at another time.",
		"Late frames waited for another process's job, however little of the GPU that process uses.",
		METRIC_JOB_RUN,
	},
	[FINDING_GPU_SPIKES] = {
		"gpu-spikes", test_late_frames,
		"{whose} own GPU work made {late_frames_total} of its {frames_total:frame} late[" BY "][; the mean frame has {gpu_seconds}].",
		"Spread uploads and rare passes over several frames. gpu-top timeline --on-late-frame shows the long jobs.",
		"Late frames had long jobs of their own.",
		METRIC_JOB_RUN,
	},
	[FINDING_CPU_SPIKES] = {
		"cpu-spikes", test_late_frames,
		"{whose} thread ran too long and made {late_frames_total} of its {frames_total:frame} late[" BY "].",
		"Profile that thread, and move loading, shader compilation and garbage collection off it.",
		"In late frames the thread ran for longer than usual.",
		METRIC_APP_FRAME_CPU,
	},
	[FINDING_APP_STALLS] = {
		"app-stalls", test_late_frames,
		LATE " came late from the app itself[" BY "][, with its thread {doing}].",
		"Look at the app's CPU side, not the GPU.[ {more}]",
		"In late frames the thread was blocked, or handed its frame over late.",
	},
	[FINDING_COMPOSITOR_LATE] = {
		"compositor-late", test_late_frames,
		"The compositor was late with " LATE "[" BY "][, with its thread {doing}][ behind {blocker}].",
		"Give the compositor a real-time priority, or go full screen.[ {more}]",
		"A late frame lay at the compositor, or the compositor committed nothing.",
	},
	[FINDING_DISPLAY_LATE] = {
		"display-late", test_late_frames,
		LATE " were drawn in time and reached the screen late[" BY "].",
		"Look for a real-time task that starves the kernel's commit worker, and for display errors in dmesg.",
		"A finished frame waited for more than one refresh.",
	},
	[FINDING_UNEXPLAINED] = {
		"late-unexplained", test_late_frames,
		LATE " came late[" BY "][, held by {held}]; what was seen tells no more.",
		"--cpu-detail follows the app's thread, and gpu-top doctor lists the sources that are missing.",
		"Late frames have no known cause.",
	},
	[FINDING_PAUSES] = {
		"pauses", test_pauses,
		"{who} stood still for {pauses_total:pause}[ of up to {longest_seconds}][, with its thread {doing}].",
		"Unless it was meant to be idle, move that work or wait off the thread that draws.[ {more}]",
		"No frame for 500 ms. High if the thread was at work or held up, low if it may have been idle.",
		METRIC_FLIPS,
	},
	[FINDING_UNEVEN] = {
		"uneven-pacing", test_pacing,
		"{whose} frames come unevenly: a tenth take {p10_seconds} or less, and a tenth {p90_seconds} or more.",
		"Cap the frame rate at one that it always holds, and that divides the display's.",
		"Frame time's p90 is 1.75 times its p10: past film's 3:2, short of a missed refresh. Over 100 ms is idling.",
		METRIC_FLIPS,
	},
	[FINDING_LIMIT_DISPLAY] = {
		"limited-by-display", test_limits,
		"{who} runs at the display's rate, {fps} fps.",
		"Nothing, unless you want to save power: then cap the frame rate.",
		"The median frame lasts one refresh.",
	},
	[FINDING_LIMIT_ITSELF] = {
		"limited-by-itself", test_limits,
		RUNS ", and neither CPU nor GPU limits it.",
		"If that is too slow, look for a frame cap. --cpu-detail tells what it waits for.",
		"Its CPU and GPU times are both known, and leave room.",
	},
	[FINDING_LIMIT_CPU] = {
		"limited-by-cpu", test_limits,
		RUNS ", limited by its thread: {running_seconds} on a CPU for each frame.",
		"Profile that thread, batch its draw calls, or move work to others. A faster GPU will not help.",
		"The thread's running time fills the frame.",
	},
	[FINDING_WAITS_FOR_CPU] = {
		"waiting-for-cpu", test_limits,
		"{whose} thread waits for a CPU[ behind {blocker}][, {runnable_seconds} in each frame][, which made {late_frames_total:frame} late][, and runs at {fps} fps].",
		"Raise its priority with nice or chrt, or move other work off its CPU.[ {more}]",
		"That wait made frames late, or is over a quarter of a thread's time that fills the frame.",
		METRIC_APP_FRAME_CPU,
	},
	[FINDING_LIMIT_FRAGMENT] = {
		"limited-by-fragment", test_limits,
		RUNS ", limited by fragment work: {engine_seconds} for each frame.",
		"Lower the resolution, cut overdraw and blending, or simplify fragment shaders.[ {more}]",
		"GPU time fills the frame, most of it on the fragment engine.",
	},
	[FINDING_LIMIT_VERTEX] = {
		"limited-by-vertex-compute", test_limits,
		RUNS ", limited by vertex or compute work: {engine_seconds} for each frame.",
		"Draw fewer vertices, cull earlier, or shrink compute passes.[ {more}]",
		"The same on a vertex or compute engine.",
	},
	[FINDING_LIMIT_BANDWIDTH] = {
		"limited-by-bandwidth", test_limits,
		RUNS ", limited by memory: the GPU stalls on it for {stall_share} of its cycles[, at {bytes_per_second}].",
		"Compress textures and framebuffers, use mipmaps, and merge render passes.",
		"The same, with `--counters` showing memory stalls in a quarter of the cycles: what a step in frame rate takes.",
	},
	[FINDING_LIMIT_GPU] = {
		"limited-by-gpu", test_limits,
		RUNS ", limited by the GPU: {gpu_seconds} for each frame.",
		"Halve the resolution: if that helps it is fragment work, and otherwise vertex or compute work.",
		"The same, where the driver does not tell the engines apart.",
	},
	[FINDING_TAKING_TURNS] = {
		"cpu-gpu-take-turns", test_limits,
		RUNS " because CPU and GPU take turns: {running_seconds} on one, then {gpu_seconds} on the other.",
		"Keep two frames in flight, and take out glFinish, read-backs and waits on this frame's fence.",
		"Only their sum fills the frame, and each is a quarter of it or more.",
	},
	[FINDING_QUEUED] = {
		"queued-behind-other-process", test_queues,
		"{whose} jobs wait up to {wait_seconds} for the GPU, behind {blocker}'s jobs of {blocker_run_seconds}.",
		"Give {blocker} a lower GPU priority, or split its jobs.",
		"With no late frame to tell: the p99 wait is 4 ms, a quarter of a frame, and longer than its own jobs explain.",
		METRIC_JOB_WAIT,
	},
	[FINDING_REDRAWN] = {
		"compositor-redraws", test_compositor,
		"{compositor} draws {whose} frames again: {compositor_gpu_seconds} of GPU time each, on top of {gpu_seconds}.",
		"Go full screen, opaque, unscaled and unrotated, so that the display can scan the app's buffer out.",
		"A compositor takes 0.5 ms a flip, more than a cursor needs, with one app drawing. Medium from a tenth of the frame.",
		METRIC_PROCESS_BUSY,
	},
	[FINDING_GOVERNOR] = {
		"governor-too-slow", test_limits,
		"The GPU's clock was too low for {who}[: {frequency_hertz} of {top_frequency_hertz}][, which made {late_frames_total:frame} late][, and it runs at {fps} fps].",
		"Raise min_freq or shorten polling_interval under /sys/class/devfreq, or try the performance governor.",
		"Frames would have been on time at the best clock seen, and nothing capped it.",
		METRIC_FREQUENCY_TIME,
	},
	[FINDING_THROTTLED] = {
		"throttled", test_throttling,
		"The GPU was throttled for {throttled_share} of the time[, at {temperature_celsius}][, which made {late_frames_total:frame} late][, and holds {who} to {fps} fps].",
		"Cool the device, or cap the frame rate so that it stays under its thermal limit.",
		"The clock was capped for 1% of the time; medium from 10%; and as severe as what it did to frames.",
		METRIC_THROTTLED,
	},
	[FINDING_POWER_UPS] = {
		"power-ups", test_power_ups,
		"Powering the GPU up holds {whose} frames[: {power_ups_per_frame} times in each][, for {power_up_seconds_per_frame}][, which made {late_frames_total:frame} late].",
		"Submit a frame's jobs together, or keep the cores on: kbase's pm_poweroff and power_policy, or autosuspend_delay_ms.",
		"They made frames late; or a frame has 1.5, where it needs one, that take 5% of it. Low for 2.5 that are not timed.",
		METRIC_POWER_UPS,
	},
	[FINDING_HEAP] = {
		"heap-growth", test_heaps,
		"GPU page faults grew {whose} heap[ ({page_faults_total:fault})][, in {page_fault_seconds}][, and made {late_frames_total:frame} late].",
		"Commit more of the tiler heap at the start, keep it between frames, or draw less geometry in a pass.",
		"They made frames late, or took 1% of the time. Low for 100 at 5 a second, more than a start needs.",
		METRIC_PAGE_FAULTS,
	},
	[FINDING_MEMORY] = {
		"memory-only-rises", test_memory,
		"{whose} GPU memory only rises: it passed its peak {memory_rises_total:time} in {observed_seconds}[, up to {peak_bytes}].",
		"Look for textures and buffers that are never freed, and watch for longer to rule out a cache that is filling.",
		"It passed its peak in 5 seconds that are a third of all, or in 60: more than loading takes. Under a tenth was freed.",
		METRIC_GPU_MEMORY,
	},
	[FINDING_FAILURES] = {
		"job-failures", test_failures,
		"{whose} GPU work failed[: {job_failures_total:job}][, with {fatal_faults_total:fatal page fault}].",
		"dmesg names the fault. Run the app with validation layers, and look for freed buffers and endless shaders.",
		"Any. High for a fatal fault or three jobs, since killing an app can fail one or two.",
		METRIC_JOB_RUN,
	},
	[FINDING_RESETS] = {
		"gpu-resets", test_resets,
		"The GPU was reset {gpu_resets_total:time}, which stops every process's work[ and made {late_frames_total:frame} late].",
		"dmesg names the job that hung. If no app is to blame, check the GPU's voltage and top clock.",
		"Any; high.",
		METRIC_JOB_RUN,
	},
	[FINDING_EVENTS_LOST] = {
		"events-lost", test_losses,
		"The figures may be wrong: {source} counted {anomalies_total} of the anomaly {anomaly}[, against {events_total} jobs and frames].",
		"{more}",
		"Any loss; or over 16 odd events, more than attaching causes, and 1% of all. High from 5%, which moves a p90.",
	},
	[FINDING_SOURCE_MISSING] = {
		"source-missing", test_sources,
		"{what} cannot be seen[, since {source} is missing][: {why}].",
		"[{more}. ]gpu-top doctor tells what each source needs.",
		"Nothing tells of the GPU's work, or a display is there and nothing tells of frames.",
	},
};
// clang-format on
