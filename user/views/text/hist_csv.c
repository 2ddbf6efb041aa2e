// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/text/hist_csv.h"

#include "snapshots/decimal.h"
#include "snapshots/derived.h"
#include "views/text/csv.h"
#include "views/text/words.h"

void hist_csv_write_series(FILE *file, const struct series *series, bool estimate)
{
	static const char *const columns[] = { "gpu", "engine", "pid",	"comm",
					       "app", "uid",	"card", "crtc" };
	struct labels rest = series_labels(series);
	struct words detail = { "" };

	fprintf(file, "%s,%s,", series->metric->name, metric_kind_name(series->metric->kind));
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		csv_write_text(file, series_label(series, columns[i]));
		fputc(',', file);
		labels_set(&rest, columns[i], NULL);
	}
	for (unsigned int i = 0; i < rest.count; i++)
		words_add(&detail, " ", "%s=%s", rest.items[i].key, rest.items[i].value);
	csv_write_text(file, detail.text);
	fputs(estimate ? ",true" : ",false", file);
}

void hist_csv_write_heading(FILE *file)
{
	fputs("offset_seconds,duration_seconds," CSV_SERIES_HEADING ",value,per_second,count,"
	      "sum_seconds,mean_seconds,p50_seconds,p90_seconds,p99_seconds,max_seconds\n",
	      file);
}

static void write_rate(FILE *file, const struct snapshot *snapshot, const struct series *series)
{
	double rate = derived_series_rate(snapshot, series);

	fputc(',', file);
	if (!isnan(rate))
		fprintf(file, "%.9g", rate);
}

static void write_distribution(FILE *file, const struct histogram *histogram)
{
	fprintf(file, ",%llu,%s,", histogram->count, decimal_seconds(histogram->sum_ns).text);
	if (!histogram->count) {
		fputs(",,,,", file);
		return;
	}
	fprintf(file, "%s,%s,%s,%s,%s",
		decimal_seconds((u64)fmin(derived_mean_ns(histogram), 0x1p63)).text,
		decimal_seconds(histogram_quantile_ns(histogram, 0.5)).text,
		decimal_seconds(histogram_quantile_ns(histogram, 0.9)).text,
		decimal_seconds(histogram_quantile_ns(histogram, 0.99)).text,
		decimal_seconds(histogram->max_ns).text);
}

void hist_csv_write(FILE *file, const struct snapshot *snapshot)
{
	snapshot_for_each(series, snapshot) {
		bool is_histogram = series->metric->kind == KIND_HISTOGRAM;

		fprintf(file, "%s,%s,", decimal_seconds(snapshot->offset_ns).text,
			decimal_seconds(snapshot->duration_ns).text);
		hist_csv_write_series(file, series, series->estimate);
		fprintf(file, ",%s",
			is_histogram ? "" :
				       decimal_value(series->metric->unit, series->value).text);
		write_rate(file, snapshot, series);
		if (is_histogram)
			write_distribution(file, &series->histogram);
		else
			fputs(",,,,,,,", file);
		fputc('\n', file);
	}
}
