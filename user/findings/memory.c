// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Memory that only rises. */
#include "findings/inquiry.h"

/* Loading ends within a few seconds, or within a small part of the watch. */
#define FEWEST_RISES 5
#define RISING_SHARE (1 / 3.0)
#define RISES_IN_ANY_WATCH 60
/* Of its peak. Below that, some of it was freed. */
#define KEPT_SHARE 0.9

/* Returns whether it rose for long enough. An exited process has only its peak. */
static bool report_rises(struct inquiry *inquiry, const struct series *rises,
			 enum metric_id now_metric, enum metric_id peak_metric)
{
	const struct series *now = snapshot_find_like(inquiry->snapshot, now_metric, rises);
	const struct series *peak = snapshot_find_like(inquiry->snapshot, peak_metric, rises);
	u64 observed_ns = snapshot_observed_ns(inquiry->snapshot, rises->metric->id);
	struct finding finding;

	if (rises->value < FEWEST_RISES || !inquiry_is_on_gpu(inquiry, rises) ||
	    (rises->value < RISES_IN_ANY_WATCH &&
	     !(derived_rate(rises->value, observed_ns) >= RISING_SHARE)) ||
	    (now && peak && now->value && (double)now->value < KEPT_SHARE * (double)peak->value))
		return false;
	if (!finding_about_actor(&finding, FINDING_MEMORY, actor_of(inquiry, rises)))
		return true;
	if (!rises->metric->per_process)
		finding_say(&finding, "whose", "The driver's");
	finding_label(&finding, "gpu", series_label(rises, "gpu"));
	finding_figure(&finding, "memory_rises_total", (double)rises->value);
	finding_time(&finding, "observed_seconds", (double)observed_ns);
	if (peak)
		finding_figure(&finding, "peak_bytes", (double)peak->value);
	finding_weigh(&finding, SEVERITY_MEDIUM, 0);
	inquiry_report(inquiry, &finding);
	return true;
}

void test_memory(struct inquiry *inquiry, enum finding_code code)
{
	bool has_owner = false;

	snapshot_for_metric(rises, inquiry->snapshot, METRIC_PROCESS_MEMORY_RISES)
		has_owner |= report_rises(inquiry, rises, METRIC_PROCESS_MEMORY,
					  METRIC_PROCESS_MEMORY_PEAK);
	snapshot_for_metric(rises, inquiry->snapshot, METRIC_GPU_MEMORY_RISES)
		if (!has_owner)
			report_rises(inquiry, rises, METRIC_GPU_MEMORY, METRIC_GPU_MEMORY_PEAK);
}
