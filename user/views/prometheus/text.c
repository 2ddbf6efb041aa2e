// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Prometheus's text format, 0.0.4. */
#include <string.h>

#include "views/prometheus/encoder.h"

static void write_escaped(FILE *out, const char *text, const char *special)
{
	for (;;) {
		size_t plain = strcspn(text, special);

		fwrite_unlocked(text, 1, plain, out);
		text += plain;
		if (!*text)
			return;
		putc_unlocked('\\', out);
		putc_unlocked(*text == '\n' ? 'n' : *text, out);
		text++;
	}
}

static void begin_family(struct encoder *encoder)
{
	fprintf(encoder->out, "# HELP %s ", encoder->name);
	write_escaped(encoder->out, encoder->help, "\\\n");
	fprintf(encoder->out, "\n# TYPE %s %s\n", encoder->name, metric_kind_name(encoder->kind));
}

static void write_sample(struct encoder *encoder, struct sample *sample)
{
	FILE *out = encoder->out;

	fputs_unlocked(encoder->name, out);
	fputs_unlocked(sample->suffix, out);
	for (unsigned int i = 0; i < sample->label_count; i++) {
		putc_unlocked(i ? ',' : '{', out);
		fputs_unlocked(sample->labels[i].key, out);
		fputs_unlocked("=\"", out);
		write_escaped(out, sample->labels[i].value, "\\\n\"");
		putc_unlocked('"', out);
	}
	if (sample->label_count)
		putc_unlocked('}', out);
	if (sample->value >= 0 && sample->value < 0x1p63 &&
	    sample->value == (double)(u64)sample->value)
		fprintf(out, " %llu\n", (u64)sample->value);
	else
		fprintf(out, " %.15g\n", sample->value);
}

const struct encoder_format encoder_text = { begin_family, write_sample };
