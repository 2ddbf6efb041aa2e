// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/textfile.h"

#include "util/log.h"
#include "util/output.h"

int textfile_write(struct documents *documents)
{
	struct output output;
	int error = output_open(&output, documents->options->textfile);

	documents->wanted = DOCUMENT_TEXT;
	error = error ?: documents_write(documents, output.file);
	error = error ?: output_finish(&output);
	output_abandon(&output);
	return error;
}

static void keep_quiet(void *context, const char *message)
{
}

void textfile_renew(struct documents *documents, bool *failed)
{
	bool failed_before = *failed;

	if (failed_before)
		log_divert(keep_quiet, NULL);
	*failed = textfile_write(documents);
	log_divert(NULL, NULL);
	if (failed_before && !*failed)
		log_note("%s is being written again", documents->options->textfile);
}
