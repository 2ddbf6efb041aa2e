// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/text/bars.h"

#include <math.h>

#include "util/text.h"
#include "util/units.h"

/* The buckets `first` to `last`. One that holds nothing stands for a gap. */
struct row {
	int first, last;
	u64 counts[2];
};

struct chart {
	const struct histogram *sides[2];
	int side_count;
	struct row rows[BUCKET_COUNT];
	int row_count;
};

static bool is_gap(const struct row *row)
{
	return !row->counts[0] && !row->counts[1];
}

static void add_row(struct chart *chart, int first, int last)
{
	struct row row = { first, last };

	if (first > last)
		return;
	for (int side = 0; side < chart->side_count; side++)
		for (int index = first; index <= last; index++)
			row.counts[side] += histogram_bucket(chart->sides[side], index);
	if (is_gap(&row) && chart->row_count && is_gap(&chart->rows[chart->row_count - 1]))
		chart->rows[chart->row_count - 1].last = last;
	else
		chart->rows[chart->row_count++] = row;
}

/* The buckets that remain when a share `cut` of each side's values is left off either end. */
static struct row extent(const struct chart *chart, double cut)
{
	struct row span = { BUCKET_LAST, BUCKET_FIRST };

	for (int side = 0; side < chart->side_count; side++) {
		const struct histogram *histogram = chart->sides[side];
		u64 spare = (u64)(cut * (double)histogram->count), below = 0;

		for (int i = 0; i < histogram->length; below += histogram->counts[i++]) {
			int index = histogram->first + i;

			if (below + histogram->counts[i] <= spare ||
			    histogram->count - below <= spare)
				continue;
			span.first = index < span.first ? index : span.first;
			span.last = index > span.last ? index : span.last;
		}
	}
	return span;
}

static void lay_out(struct chart *chart, double cut, int step)
{
	struct row all = extent(chart, 0), core = extent(chart, cut);
	int index = core.first;

	chart->row_count = 0;
	add_row(chart, all.first, core.first - 1);
	for (; index <= core.last; index += step)
		add_row(chart, index, index + step - 1 < all.last ? index + step - 1 : all.last);
	add_row(chart, index, all.last);
}

/* Returns the columns that it took. */
static int write_bar(FILE *file, double length)
{
	static const char *const eighths[] = { "\u258f", "\u258e", "\u258d", "\u258c",
					       "\u258b", "\u258a", "\u2589", "\u2588" };
	bool utf8 = text_locale_is_utf8();
	int columns = 0;

	for (int left = (int)ceil(8 * length); left > 0; left -= 8, columns++)
		fputs(utf8 ? eighths[left > 8 ? 7 : left - 1] : left > 4 ? "#" : ":", file);
	return columns;
}

static double share_of(const struct chart *chart, const struct row *row, int side)
{
	return row->counts[side] ? (double)row->counts[side] / (double)chart->sides[side]->count :
				   0;
}

static void write_range(FILE *file, const struct chart *chart, const struct row *row)
{
	u64 high_ns = histogram_bound_ns(row->last);

	for (int side = 0; row->last == BUCKET_LAST && side < chart->side_count; side++)
		high_ns = later_of(high_ns, chart->sides[side]->max_ns);
	fprintf(file, "    %7s - %-7s",
		units_time(row->first == BUCKET_FIRST ? 0 : histogram_bound_ns(row->first - 1))
			.text,
		units_time(high_ns).text);
}

static void write_rows(FILE *file, const struct chart *chart)
{
	int width = chart->side_count == 1 ? 46 : 20;
	double largest = 0;

	for (int i = 0; i < chart->row_count; i++)
		for (int side = 0; side < chart->side_count; side++)
			largest = fmax(largest, share_of(chart, &chart->rows[i], side));
	for (int i = 0; i < chart->row_count; i++) {
		const struct row *row = &chart->rows[i];
		int blanks = 0;

		write_range(file, chart, row);
		for (int side = 0; side < chart->side_count; side++) {
			fprintf(file, "%*s %7llu", blanks, "", row->counts[side]);
			blanks = width + 1;
			if (!row->counts[side])
				continue;
			fputc(' ', file);
			blanks = width -
				 write_bar(file, share_of(chart, row, side) / largest * width);
		}
		fputc('\n', file);
	}
}

void bars_write(FILE *file, const struct histogram *a, const struct histogram *b, int most_rows)
{
	struct chart chart = { { a, b }, b ? 2 : 1 };

	if (!a->count && !(b && b->count))
		return;
	for (int attempt = 0; !attempt || chart.row_count > most_rows; attempt++)
		lay_out(&chart, attempt % 2 ? 0.01 : 0, 1 + attempt / 2);
	if (b)
		fprintf(file, "%29s%29s\n", "A", "B");
	write_rows(file, &chart);
	fputc('\n', file);
}
