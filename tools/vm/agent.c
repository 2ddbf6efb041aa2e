// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A guest's first process: runs the shell commands that arrive on a virtio port and streams their
 * output back. channel.py is the other end, and lists the same messages.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mount.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_JOBS 64
#define MAX_PAYLOAD_BYTES 120000 /* a command is one argument of sh, which holds 128 KiB */

enum kind {
	READY,
	STARTED,
	STDOUT,
	STDERR,
	EXITED,
	RUN,
	RUN_TTY,
	INPUT,
	RESIZE,
	SIGNAL,
	ENTER
};

struct header {
	uint32_t kind, job, length;
};

struct job {
	uint32_t id;
	pid_t pid;     /* 0 once it has exited */
	int output[2]; /* stdout, or the terminal, and stderr; 0 when closed */
};

static struct job jobs[MAX_JOBS];
static int port;

static void port_write(const void *data, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t n = write(port, (const char *)data + done, length - done);

		if (n <= 0)
			err(1, "write to the host");
		done += n;
	}
}

static void port_read(void *data, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t n = read(port, (char *)data + done, length - done);

		if (n < 0)
			err(1, "read from the host");
		done += n;
	}
}

static void reply(enum kind kind, uint32_t job, const void *data, uint32_t length)
{
	struct header header = { kind, job, length };

	port_write(&header, sizeof(header));
	port_write(data, length);
}

static void signals_unblock(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static pid_t fork_with_pipes(int output[2])
{
	int out[2], errors[2];
	pid_t pid;

	if (pipe2(out, O_CLOEXEC) || pipe2(errors, O_CLOEXEC))
		return -1;
	pid = fork();
	if (!pid) {
		setsid();
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(out[1], STDOUT_FILENO);
		dup2(errors[1], STDERR_FILENO);
	}
	close(out[1]);
	close(errors[1]);
	output[0] = out[0];
	output[1] = errors[0];
	return pid;
}

static void job_start(uint32_t id, const char *command, const struct winsize *terminal)
{
	struct job *job = jobs;

	while (job->pid || job->output[0] || job->output[1])
		if (++job == jobs + MAX_JOBS)
			errx(1, "more than %d commands at once", MAX_JOBS);
	job->id = id;
	job->pid = terminal ? forkpty(&job->output[0], NULL, NULL, terminal) :
			      fork_with_pipes(job->output);
	if (job->pid < 0)
		err(1, "fork");
	if (!job->pid) {
		signals_unblock();
		execl("/bin/sh", "sh", "-c", command, NULL);
		err(127, "/bin/sh");
	}
	for (int i = 0; i < 2 && job->output[i]; i++) {
		fcntl(job->output[i], F_SETFL, O_NONBLOCK);
		fcntl(job->output[i], F_SETFD, FD_CLOEXEC);
	}
	reply(STARTED, id, &job->pid, sizeof(job->pid));
}

/* One read takes all that a pipe holds; a terminal needs several. */
static ssize_t job_relay(struct job *job, int stream)
{
	static char data[65536];
	ssize_t n = read(job->output[stream], data, sizeof(data));

	if (n > 0)
		reply(stream ? STDERR : STDOUT, job->id, data, n);
	return n;
}

static void jobs_reap(int children)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(children, &info, sizeof(info)) < 0)
		return;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		for (struct job *job = jobs; job < jobs + MAX_JOBS; job++) {
			if (job->pid != pid)
				continue;
			/* Bounded, since a child left in the background may never stop writing. */
			for (int i = 0; i < 2; i++)
				for (int n = 0; n < 32 && job->output[i] && job_relay(job, i) > 0;)
					n++;
			status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
			reply(EXITED, job->id, &status, sizeof(status));
			job->pid = 0;
		}
	}
}

/* Makes /root the root. Given an init, that becomes PID 1 and a child carries on as the agent. */
static void enter_root(const char *init)
{
	if (chdir("/root") || mount(".", "/", NULL, MS_MOVE, NULL) || chroot("."))
		err(1, "switch root");
	if (*init && fork()) {
		signals_unblock();
		execl(init, init, "--unit=multi-user.target", NULL);
		err(1, "%s", init);
	}
}

static void serve_request(void)
{
	static union {
		char text[MAX_PAYLOAD_BYTES + 1];
		struct winsize size;
		int signal;
	} payload;
	struct header header;
	struct job *job = jobs;

	port_read(&header, sizeof(header));
	if (header.length > MAX_PAYLOAD_BYTES)
		errx(1, "request too long");
	port_read(&payload, header.length);
	payload.text[header.length] = '\0';
	while (job < jobs + MAX_JOBS && !(job->pid && job->id == header.job))
		job++;

	if (header.kind == RUN)
		job_start(header.job, payload.text, NULL);
	else if (header.kind == RUN_TTY)
		job_start(header.job, payload.text + sizeof(payload.size), &payload.size);
	else if (header.kind == ENTER)
		enter_root(payload.text);
	else if (job == jobs + MAX_JOBS)
		return;
	else if (header.kind == SIGNAL && kill(-job->pid, payload.signal))
		kill(job->pid, payload.signal); /* it has yet to make its group */
	else if (header.kind == RESIZE)
		ioctl(job->output[0], TIOCSWINSZ, &payload.size);
	else if (header.kind == INPUT && write(job->output[0], payload.text, header.length) < 0)
		warn("input dropped");
}

int main(int argc, char **argv)
{
	sigset_t mask;
	int children;

	sigemptyset(&mask);
	sigaddset(&mask, SIGCHLD);
	sigprocmask(SIG_BLOCK, &mask, NULL);
	children = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	port = argc == 2 ? open(argv[1], O_RDWR | O_CLOEXEC) : -1;
	if (port < 0)
		err(1, "usage: agent PORT");
	reply(READY, 0, NULL, 0);

	for (;;) {
		struct pollfd fds[2 + 2 * MAX_JOBS] = { { port, POLLIN }, { children, POLLIN } };
		struct pollfd *outputs = fds + 2;

		for (int i = 0; i < 2 * MAX_JOBS; i++)
			outputs[i] = (struct pollfd){ jobs[i / 2].output[i % 2] ?: -1, POLLIN };
		poll(fds, 2 + 2 * MAX_JOBS, -1);
		for (int i = 0; i < 2 * MAX_JOBS; i++) {
			struct job *job = &jobs[i / 2];

			if (!outputs[i].revents || job_relay(job, i % 2) > 0)
				continue;
			/* Closing a terminal would hang up on a job that is still exiting. */
			if (!job->pid || !isatty(outputs[i].fd)) {
				close(outputs[i].fd);
				job->output[i % 2] = 0;
			}
		}
		if (fds[1].revents)
			jobs_reap(children);
		if (fds[0].revents & POLLIN)
			serve_request();
	}
}
