/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Findings as text. */
#pragma once

#include <stdio.h>

#include "findings/findings.h"
#include "views/text/words.h"

/* The first few with their advice, or the one line of a healthy run. Ends in an empty line. */
void findings_text_write(FILE *file, const struct findings *findings);

/* Its summary, and whether that rests on an estimate. Still hostile text. */
struct words findings_text_sentence(const struct finding *finding);
