// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Reads trace.dat through `trace-cmd report`: its library cannot be linked statically. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "input/stage.h"
#include "util/log.h"

struct converter {
	struct stage stage;
	pid_t child;
	int complaints_fd;
	bool printed; /* it exits with 0 on some files that it cannot read */
};

static const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

static int report_temporary(const struct input *input)
{
	return log_error(-EIO, "%s: trace-cmd needs a file in %s: %s; set TMPDIR to another folder",
			 input->name, temporary_folder(), strerror(errno));
}

static int open_temporary(const struct input *input)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/gpu-top-XXXXXX", temporary_folder());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return report_temporary(input);
	unlink(path);
	return fd;
}

/* trace-cmd seeks, so what comes from a pipe or a decoder goes to a file first. */
static int spool(struct input *input)
{
	struct stage *top = input->top;
	int fd = open_temporary(input);
	ssize_t done = 1;

	if (fd < 0)
		return fd;
	while (done > 0) {
		if (!stage_held(top)) {
			done = stage_hold_more(top);
			continue;
		}
		done = write(fd, top->held + top->start, stage_held(top));
		if (done > 0)
			top->start += done;
		else
			done = report_temporary(input);
	}
	if (!done)
		return fd;
	close(fd);
	return (int)done;
}

static int start(struct converter *converter, int trace_fd, int text_fd)
{
	/* Nanoseconds, and no plugins: they print some events in words of their own. */
	char *arguments[] = { "trace-cmd", "report", "-t", "-N", "-i", "/proc/self/fd/0", NULL };
	const char *name = converter->stage.input->name;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t defaults;
	int error;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, trace_fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, text_fd, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, converter->complaints_fd, STDERR_FILENO);
	/* Ctrl-C is for us, and a closed pipe ends the child. */
	sigemptyset(&defaults);
	sigaddset(&defaults, SIGPIPE);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &defaults);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
	error = posix_spawnp(&converter->child, arguments[0], &actions, &attributes, arguments,
			     environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	if (!error)
		return 0;
	converter->child = 0;
	return log_error(
		-EINVAL,
		"%s is a trace.dat file, and trace-cmd, which reads those, %s%s: install it (apt install trace-cmd), or save the output of `trace-cmd report` where it is installed",
		name, error == ENOENT ? "is not installed" : "does not start: ",
		error == ENOENT ? "" : strerror(error));
}

static int reap(struct converter *converter)
{
	int status = 0;

	while (waitpid(converter->child, &status, 0) < 0 && errno == EINTR)
		;
	converter->child = 0;
	return status;
}

static ssize_t converter_produce(struct stage *stage, u8 *out, size_t size)
{
	struct converter *converter = (struct converter *)stage;
	ssize_t got = stage_read_fd(stage, out, size);
	char complaint[160] = "";
	char *first;

	converter->printed |= got > 0;
	if (got || !converter->child || (!reap(converter) && converter->printed))
		return got;
	got = pread(converter->complaints_fd, complaint, sizeof(complaint) - 1, 0);
	first = complaint + strspn(complaint, " \n");
	first[strcspn(first, "\n")] = '\0';
	return log_error(
		-EINVAL,
		"%s: trace-cmd cannot read it (%s): it is cut short, damaged, or from a newer trace-cmd",
		stage->input->name, got > 0 ? first : "no reason given");
}

static void converter_close(struct stage *stage)
{
	struct converter *converter = (struct converter *)stage;

	if (converter->child) {
		kill(converter->child, SIGKILL);
		reap(converter);
	}
	if (converter->complaints_fd >= 0)
		close(converter->complaints_fd);
}

static int convert(struct input *input, int trace_fd)
{
	struct converter *converter = stage_push(input, sizeof(*converter), converter_produce);
	int ends[2], error;

	if (!converter)
		return -ENOMEM;
	converter->stage.close = converter_close;
	converter->complaints_fd = open_temporary(input);
	if (converter->complaints_fd < 0)
		return converter->complaints_fd;
	if (pipe2(ends, O_CLOEXEC))
		return log_error(-EIO, "cannot make a pipe: %s", strerror(errno));
	error = start(converter, trace_fd, ends[1]);
	close(ends[1]);
	close(input->fd);
	input->fd = ends[0];
	input->regular = false;
	input->packed = true;
	return error;
}

int input_push_trace_cmd(struct input *input)
{
	int fd, error;

	if (input->regular && !input->top->below)
		return convert(input, input->fd);
	fd = spool(input);
	if (fd < 0)
		return fd;
	error = convert(input, fd);
	close(fd);
	return error;
}
