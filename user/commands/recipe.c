// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The list of events comes from the drivers' tables, so the script never falls behind them. */
#include "commands/recipe.h"

#include <string.h>

#include "drivers/driver.h"
#include "feeds/text/notes.h"

#define LINE_COLUMNS 96

/* The braces make a shell read it all first, when it comes on standard input. */
static const char opening[] =
	"# Writes GPU events for `gpu-top --from`, until it is stopped. Run it as root:\n"
	"#   adb shell su -c sh <recipe.sh | gpu-top --from -\n"
	"#   ssh board sudo sh <recipe.sh >trace.txt\n"
	"{\n"
	"T=/sys/kernel/tracing; [ -d $T/events ] || T=/sys/kernel/debug/tracing\n"
	"cd $T || exit 3\n"
	"if [ -d instances ]; then\n"
	"  D=instances/gpu-top-sh$$; mkdir $D && cd $D || exit 3\n"
	"  undo() { cd $T; rmdir $D; }\n"
	"  echo mono 2>/dev/null >trace_clock; echo 1 2>/dev/null >options/record-tgid\n"
	"elif [ \"$GLOBAL_TRACE_BUFFER\" = yes ]; then\n"
	"  WAS=$(cat set_event) ON=$(cat tracing_on)\n"
	"  undo() { echo $ON >tracing_on; echo \"$WAS\" >set_event; }\n"
	"  echo >set_event; echo >trace\n"
	"else\n"
	"  echo 'no trace instances here; GLOBAL_TRACE_BUFFER=yes takes the shared buffer' >&2; exit 3\n"
	"fi\n"
	"exec 3<trace_pipe\n"
	"trap 'kill $C 2>/dev/null; wait; exec 3<&-; undo' EXIT; trap 'exit 0' HUP INT TERM PIPE\n"
	"for E in";

static const char closing[] =
	"\ndo for F in events/$E/enable; do [ -f $F ] && echo 1 >$F; done; done\n"
	"echo 1 >tracing_on; echo '# tracer: nop'\n"
	"for P in /proc/[0-9]*; do\n"
	"  read -r N 2>/dev/null <$P/comm && echo \"" NOTE_PREFIX
	"task ${P#/proc/} ${P#/proc/} $N\"\n"
	"done\n"
	"cat <&3 & C=$!\n"
	"while kill -0 $C; do echo gpu-top >trace_marker; sleep 1; done 2>/dev/null\n"
	"exit\n"
	"}\n";

static bool comes_earlier(size_t driver_number, const struct event_def *def)
{
	for (size_t i = 0; i <= driver_number; i++) {
		for (size_t j = 0; j < drivers[i]->event_count; j++) {
			const struct event_def *other = &drivers[i]->events[j];

			if (!strcmp(other->system, def->system) && !strcmp(other->name, def->name))
				return other != def;
		}
	}
	return false;
}

void record_shell_recipe(FILE *file)
{
	size_t column = strlen(strrchr(opening, '\n'));

	fputs(opening, file);
	for (size_t i = 0; i < driver_count; i++) {
		for (size_t j = 0; j < drivers[i]->event_count; j++) {
			const struct event_def *def = &drivers[i]->events[j];

			if (comes_earlier(i, def))
				continue;
			if (column + strlen(def->system) + strlen(def->name) > LINE_COLUMNS) {
				fputs(" \\\n ", file);
				column = 1;
			}
			column += fprintf(file, " %s/%s", def->system, def->name);
		}
	}
	fputs(closing, file);
}
