// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "watch/adb.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/signals.h"
#include "util/text.h"
#include "watch/phone_config.h"
#include "watch/watch.h"

#define OLDEST_SDK 29
#define ALWAYS_ON_SDK 30
#define ANSWER_SECONDS 30
#define GOODBYE_MS 1000

/* Each answer has a line of its own, empty if there is none. */
static const char ask_about[] =
	"echo sdk=$(getprop ro.build.version.sdk); echo model=$(getprop ro.product.model); "
	"echo perfetto=$(command -v perfetto)";

/*
 * The first line of input is the config, as escapes. Whatever ends the input, be it a stop, our death
 * or a pulled cable, ends Perfetto too. SELinux lets its service write to a pipe, and not to adb's
 * socket: hence the cat.
 */
static const char record[] =
	"exec 3<&0; read -r config; { printf \"$config\" | perfetto -c - -o - & tracer=$!; "
	"{ read -r rest <&3; kill $tracer; } >/dev/null 2>&1 & guard=$!; "
	"wait $tracer; kill $guard 2>/dev/null; } | cat";

/* In a session of its own, so that Ctrl-C leaves it to us to fetch the rest. Returns its output. */
static int spawn(struct adb *adb, const char *const *words, int input)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	int output[2], error;

	adb->messages = memfd_create("adb", MFD_CLOEXEC);
	if (adb->messages < 0 || pipe2(output, O_CLOEXEC))
		return log_error(-EIO, "cannot start adb: %s", strerror(errno));
	posix_spawn_file_actions_init(&files);
	if (input < 0)
		posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	else
		posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&files, output[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, adb->messages, STDERR_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	error = posix_spawnp(&adb->child, "adb", &files, &attributes, (char *const *)words,
			     environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&files);
	close(output[1]);
	if (!error)
		return output[0];
	close(output[0]);
	adb->child = 0;
	return log_error(
		-ENODEV,
		"cannot run adb: %s; install Android's platform tools, as with `apt install adb`",
		strerror(error));
}

static void cut(const struct adb *adb)
{
	if (adb->child)
		kill(adb->child, SIGKILL);
}

/* Its last line to stderr, behind ": ", or "". */
static const char *last_words(const struct adb *adb, char *out, size_t size)
{
	off_t length = lseek(adb->messages, 0, SEEK_END),
	      from = length > (off_t)size - 3 ? length - (off_t)size + 3 : 0;
	ssize_t got = pread(adb->messages, out + 2, size - 3, from);
	char *end = out + 2 + (got > 0 ? got : 0), *line;

	while (end > out + 2 && strchr("\r\n", end[-1]))
		end--;
	*end = '\0';
	line = strrchr(out + 2, '\n') ?: out + 1;
	line[-1] = ':';
	line[0] = ' ';
	return line[1] ? line - 1 : "";
}

static int await_output(const struct adb *adb, int fd, u64 until_ns)
{
	struct pollfd output = { fd, POLLIN };

	while (poll(&output, 1, 100) <= 0) {
		if (signals_stop_requested())
			return -EINTR;
		if (clock_monotonic_ns() > until_ns)
			return log_error(
				-ENODEV,
				"%s gave no answer in %d s; try `adb kill-server`, and plug the phone in again",
				adb->name, ANSWER_SECONDS);
	}
	return output.revents & POLLIN;
}

/* Runs adb to its end. The output starts with a newline and has no CRs, so that lines can be found. */
static int ask(struct adb *adb, const char *const *words, char *out, size_t size)
{
	u64 until_ns = clock_monotonic_ns() + ANSWER_SECONDS * NS_PER_S;
	int fd = spawn(adb, words, -1), more = fd < 0 ? fd : 1, status = 0;
	char byte, *at = out, said[256];

	*at++ = '\n';
	while (more > 0 && (more = await_output(adb, fd, until_ns)) > 0 &&
	       (more = read(fd, &byte, 1) == 1))
		if (byte != '\r' && at < out + size - 1)
			*at++ = byte;
	*at = '\0';
	if (fd >= 0)
		close(fd);
	if (!more && waitpid(adb->child, &status, 0) > 0)
		adb->child = 0;
	cut(adb);
	if (status)
		more = log_error(-ENODEV, "adb failed%s", last_words(adb, said, sizeof(said)));
	adb_close(adb);
	return more;
}

static int check_state(const struct adb *adb, const char *state)
{
	if (!strcmp(state, "device"))
		return 0;
	if (!strcmp(state, "unauthorized") || !strcmp(state, "authorizing"))
		return log_error(
			-ENODEV,
			"the phone %s has not authorised this computer: unlock it, and allow USB debugging when it asks",
			adb->serial);
	if (!strncmp(state, "no permissions", strlen("no permissions")))
		return log_error(
			-ENODEV,
			"this user may not open the phone %s: join the group plugdev, or install udev rules for Android",
			adb->serial);
	return log_error(
		-ENODEV,
		"the phone %s is not ready (%s): start Android on it, and plug it in again",
		adb->serial, state);
}

/* Each device is a line "SERIAL\tSTATE". */
static int choose(struct adb *adb, const char *wanted)
{
	char list[8192], all[512] = "", *rest = list, *line;
	const char *state = NULL;
	unsigned int count = 0;
	int error = ask(adb, (const char *[]){ "adb", "devices", NULL }, list, sizeof(list));

	while (!error && (line = strsep(&rest, "\n"))) {
		const char *serial = strsep(&line, "\t");

		if (!line)
			continue;
		snprintf(all + strlen(all), sizeof(all) - strlen(all), "%s%s", count++ ? ", " : "",
			 serial);
		if (*wanted && strcmp(wanted, serial) != 0)
			continue;
		text_copy(adb->serial, sizeof(adb->serial), serial);
		state = line;
	}
	if (error)
		return error;
	if (!count)
		return log_error(
			-ENODEV,
			"adb finds no phone: plug one in, and turn on USB debugging in its developer options");
	if (!state)
		return log_error(-ENODEV, "adb finds no phone '%s'; it has %s", wanted, all);
	if (!*wanted && count > 1)
		return log_error(-EINVAL,
				 "adb finds %u devices (%s): choose one with --from adb:SERIAL",
				 count, all);
	snprintf(adb->name, sizeof(adb->name), ADB_PREFIX "%s", adb->serial);
	return check_state(adb, state);
}

static const char *answer(const char *answers, const char *key)
{
	const char *line = strstr(answers, key);

	return line ? line + strlen(key) : "";
}

int adb_find(struct adb *adb, const char *serial)
{
	const char *model;
	char answers[2048];
	int error;

	*adb = (struct adb){ .name = "adb", .lifeline = -1, .messages = -1 };
	error = choose(adb, *serial ? serial : getenv("ANDROID_SERIAL") ?: "");
	error = error ?:
			ask(adb,
			    (const char *[]){ "adb", "-s", adb->serial, "shell", ask_about, NULL },
			    answers, sizeof(answers));
	if (error)
		return error;
	adb->sdk = (int)strtol(answer(answers, "\nsdk="), NULL, 10);
	model = answer(answers, "\nmodel=");
	text_to_utf8(adb->model, sizeof(adb->model), model, strcspn(model, "\n"));
	if (adb->sdk > 0 && adb->sdk < OLDEST_SDK)
		return log_error(
			-ENODEV,
			"%s is too old: it has API level %d, and this needs Android 10 (%d); `adb shell atrace -t 10 gfx sync | gpu-top hist --from -` gives its frames",
			adb->name, adb->sdk, OLDEST_SDK);
	if (!strcspn(answer(answers, "\nperfetto="), "\n"))
		return log_error(
			-ENODEV,
			"%s has no perfetto program, as Android 10 and later do; see gpu-top doctor --recipe",
			adb->name);
	return 0;
}

/* A socket, so that a write to an adb that has gone raises no signal. */
static int start(struct adb *adb)
{
	const char *const words[] = { "adb", "-s", adb->serial, "shell", "-T", record, NULL };
	char *config = phone_config_escaped();
	int ends[2], fd;

	if (!config || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		free(config);
		return log_error(-ENOMEM, "cannot start adb: %s", strerror(errno));
	}
	fd = spawn(adb, words, ends[1]);
	close(ends[1]);
	adb->lifeline = ends[0];
	send(adb->lifeline, config, strlen(config), MSG_NOSIGNAL);
	free(config);
	return fd;
}

int adb_start(struct adb *adb)
{
	int fd = start(adb), found;
	char said[256];

	if (fd < 0)
		return fd;
	found = await_output(adb, fd, clock_monotonic_ns() + ANSWER_SECONDS * NS_PER_S);
	if (found > 0)
		return fd;
	close(fd);
	return found ?:
		       log_error(
			       -ENODEV, "Perfetto on %s did not start%s%s", adb->name,
			       last_words(adb, said, sizeof(said)),
			       adb->sdk && adb->sdk < ALWAYS_ON_SDK ?
				       "; on Android 10, run `adb shell setprop persist.traced.enable 1` first" :
				       "");
}

void adb_ask_to_stop(struct adb *adb)
{
	/* A line too, since a child that has not reached its exec holds a copy of the descriptor. */
	if (adb->lifeline >= 0) {
		send(adb->lifeline, "\n", 1, MSG_NOSIGNAL);
		close(adb->lifeline);
	}
	adb->lifeline = -1;
}

void adb_close(struct adb *adb)
{
	adb_ask_to_stop(adb);
	for (int waited_ms = 0; adb->child && waitpid(adb->child, NULL, WNOHANG) == 0;
	     waited_ms += 10) {
		if (waited_ms >= GOODBYE_MS)
			cut(adb);
		usleep(10 * 1000);
	}
	adb->child = 0;
	if (adb->messages >= 0)
		close(adb->messages);
	adb->messages = -1;
}
