// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "commands/session.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands/child.h"
#include "commands/command.h"
#include "util/log.h"
#include "util/signals.h"
#include "util/text.h"

/* Of each word of COMMAND that the context keeps. */
#define MAX_WORD_BYTES 1023

static bool has_command(const struct session_options *options)
{
	return options->command && options->command[0];
}

int session_check(const struct session_options *options, const struct watch_options *watch)
{
	if (has_command(options) && watch->from && !watch_is_phone(watch))
		return log_error(-EINVAL,
				 "'%s' cannot run under --from, which reads what has happened; "
				 "leave out one of them",
				 options->command[0]);
	if (options->user && !has_command(options))
		return log_error(-EINVAL, "--user needs a command to run, behind --");
	if (options->interval_ns && options->interval_ns < NS_PER_MS)
		return log_error(-EINVAL, "the interval must be 1ms or more");
	return options->user ? child_check_user(options->user) : 0;
}

void session_hint(const struct session_options *options, const char *doing)
{
	if (!options->duration_ns && !options->count && !has_command(options) &&
	    isatty(STDERR_FILENO))
		log_note("%s; Ctrl-C ends it", doing);
}

static void reap(struct session *session)
{
	int status;

	if (!session->child || waitpid(session->child, &status, WNOHANG) <= 0)
		return;
	session->child = 0;
	session->child_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Returns 1 at `until_ns`, and 0 if the session ends first. */
static int run_until(struct session *session, u64 until_ns)
{
	const struct session_options *options = session->options;

	for (;;) {
		int progress;

		signals_drain();
		reap(session);
		if (signals_stop_requested())
			return 0;
		if (has_command(options) && !session->child && !options->duration_ns)
			return 0;
		progress = watch_run(session->watch, until_ns, signals_fd());
		if (progress != PROGRESS_WOKEN)
			return progress < 0 ? progress : progress == PROGRESS_REACHED;
	}
}

int session_begin(struct session *session, const struct session_options *options,
		  struct watch *watch)
{
	int error = signals_catch();

	*session = (struct session){ .options = options, .watch = watch, .child_status = -1 };
	if (!error && has_command(options))
		error = child_start(options->command, options->user, options->command_keeps_stdout,
				    &session->child);
	if (error || !options->delay_ns)
		return error;
	error = run_until(session, options->delay_ns);
	if (error < 0)
		return error;
	if (!error)
		log_note(
			"it ended during the delay, so nothing was gathered; try a shorter --delay");
	session->begin_ns = session->next_ns = options->delay_ns;
	return watch_reset(watch);
}

int session_step(struct session *session)
{
	const struct session_options *options = session->options;
	u64 end_ns = options->duration_ns ? session->begin_ns + options->duration_ns : FOREVER_NS;
	int more;

	if (options->interval_ns) {
		u64 elapsed_ns = watch_elapsed_ns(session->watch);

		session->next_ns += options->interval_ns;
		/* After a stall, such as a blocked pipe, do not catch up with empty intervals. */
		if (!session->watch->recorded && session->next_ns < elapsed_ns)
			session->next_ns = elapsed_ns + options->interval_ns;
	}
	if (!options->interval_ns || session->next_ns > end_ns)
		session->next_ns = end_ns;
	more = run_until(session, session->next_ns);
	if (more < 0)
		return more;
	if (more && session->next_ns < end_ns && ++session->intervals != options->count)
		return 1;
	more = more ? 0 : watch_catch_up(session->watch);
	watch_stop(session->watch);
	reap(session);
	return more;
}

int session_describe(const struct session *session, struct snapshot *snapshot)
{
	json_t *words;
	int error;

	if (!has_command(session->options))
		return 0;
	words = json_array();
	for (char **word = session->options->command; *word; word++)
		json_array_append_new(words, text_to_json(*word, MAX_WORD_BYTES));
	error = snapshot_set_context(snapshot, "command", words);
	if (error || session->child_status < 0)
		return error;
	return snapshot_set_context(snapshot, "command_status",
				    json_integer(session->child_status));
}

static void end_child(struct session *session)
{
	kill(session->child, SIGTERM);
	for (int waited_ms = 0; session->child && waited_ms < 2000; waited_ms += 10) {
		usleep(10 * 1000);
		reap(session);
	}
	if (session->child) {
		kill(session->child, SIGKILL);
		waitpid(session->child, NULL, 0);
		session->child = 0;
	}
}

int session_end(struct session *session, int error)
{
	/* A command that we end, or that the same Ctrl-C ended, has not failed. */
	bool failed = session->child_status > 0 && !signals_stop_requested();

	if (session->child)
		end_child(session);
	if (error < 0 || !failed)
		return command_status(error);
	log_note("%s failed with status %d", session->options->command[0], session->child_status);
	return STATUS_COMMAND_FAILED;
}
