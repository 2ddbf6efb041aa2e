// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "commands/recorder_flags.h"

#include <string.h>

const char *flag_triggers(const char *text, void *target)
{
	do {
		size_t length = strcspn(text, ",");
		enum trigger trigger = 0;

		while (strlen(trigger_names[trigger]) != length ||
		       strncmp(text, trigger_names[trigger], length) != 0)
			if (++trigger == TRIGGERS)
				return "late-frame, pause, stuck-job, failed-job, reset or signal, "
				       "joined by commas";
		*(unsigned int *)target |= 1U << trigger;
		text += length;
	} while (*text++);
	return NULL;
}
