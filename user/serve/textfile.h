/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* --textfile: the metrics in a file, for node_exporter. */
#pragma once

#include "serve/documents.h"

/* Reports its own failure. */
int textfile_write(struct documents *documents);

/* A full disk may pass, and the counters must outlast it. It is reported once. */
void textfile_renew(struct documents *documents, bool *failed);
