// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Opens an input, tells by its first bytes how it is encoded, and stacks the decoders. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/stage.h"
#include "input/trace_line.h"
#include "model/store.h"
#include "util/log.h"
#include "util/signals.h"

#define MAGIC_SIZE 10
#define PREAMBLE_SIZE 4096 /* how far in atrace's "TRACE:" is looked for */
#define FIRST_KEY_SIZE 48
#define PATIENCE_MS 2000
#define STARTS_WITH(stage, magic) starts_with(stage, magic, sizeof(magic) - 1)

enum {
	PLAIN,
	DECODER_ADDED
};

void *stage_push(struct input *input, size_t size,
		 ssize_t (*produce)(struct stage *stage, u8 *out, size_t size))
{
	struct stage *stage = calloc(1, size);

	if (!stage)
		return NULL;
	stage->produce = produce;
	stage->input = input;
	stage->below = input->top;
	input->top = stage;
	return stage;
}

ssize_t stage_hold_more(struct stage *stage)
{
	ssize_t got;

	memmove(stage->held, stage->held + stage->start, stage_held(stage));
	stage->end -= stage->start;
	stage->start = 0;
	got = stage->produce(stage, stage->held + stage->end, sizeof(stage->held) - stage->end);
	if (got > 0)
		stage->end += got;
	return got;
}

size_t stage_take_held(struct stage *stage, u8 *out, size_t size)
{
	if (size > stage_held(stage))
		size = stage_held(stage);
	memcpy(out, stage->held + stage->start, size);
	stage->start += size;
	return size;
}

static int await_bytes(struct input *input)
{
	struct pollfd readable = { input->fd, POLLIN };
	bool explain = !input->read_bytes && !input->packed && isatty(STDERR_FILENO);

	if (!input->waits)
		return poll(&readable, 1, 0) > 0 ? 0 : -EAGAIN;
	while (poll(&readable, 1, PATIENCE_MS) <= 0) {
		if (signals_stop_requested())
			return -EINTR;
		if (explain)
			log_note("waiting for the first line of %s", input->name);
		explain = false;
	}
	return 0;
}

ssize_t stage_read_fd(struct stage *stage, u8 *out, size_t size)
{
	struct input *input = stage->input;
	ssize_t got;

	do {
		int error = input->regular ? 0 : await_bytes(input);

		if (error)
			return error;
		got = read(input->fd, out, size);
	} while (got < 0 && (errno == EINTR || errno == EAGAIN));
	if (got < 0)
		return log_error(-EIO, "cannot read %s: %s", input->name, strerror(errno));
	input->read_bytes += got;
	return got;
}

/* Holds `count` bytes, or all that there are. */
static int hold(struct stage *stage, size_t count)
{
	while (stage_held(stage) < count) {
		ssize_t got = stage_hold_more(stage);

		if (got <= 0)
			return (int)got;
	}
	return 0;
}

static bool starts_with(const struct stage *stage, const char *magic, size_t length)
{
	return stage_held(stage) >= length && !memcmp(stage->held + stage->start, magic, length);
}

static bool starts_as_zlib(const u8 *bytes)
{
	return bytes[0] == 0x78 && (bytes[1] == 0x01 || bytes[1] == 0x9c || bytes[1] == 0xda);
}

/* A Perfetto trace is a run of field 1, whose tag is a newline. Text has few other controls. */
static bool is_perfetto(const struct stage *stage)
{
	if (!STARTS_WITH(stage, "\n"))
		return false;
	for (size_t i = 1; i < stage_held(stage) && i < 64; i++) {
		u8 byte = stage->held[stage->start + i];

		if (byte < ' ' && !isspace(byte) && byte != '\033')
			return true;
	}
	return false;
}

static int refuse_foreign(struct input *input)
{
	static const struct {
		const char *magic, *kind, *unpack;
	} archives[] = {
		{ "PK\3\4", "a zip archive", "unzip -p" },
		{ "\3757zXZ", "compressed with xz", "xzcat" },
		{ "\x28\xb5\x2f\xfd", "compressed with zstd", "zstdcat" },
		{ "BZh91AY", "compressed with bzip2", "bzcat" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(archives); i++)
		if (starts_with(input->top, archives[i].magic, strlen(archives[i].magic)))
			return log_error(-EINVAL, "%s is %s: use `%s FILE | gpu-top ... --from -`",
					 input->name, archives[i].kind, archives[i].unpack);
	return PLAIN;
}

/* Whether a line is the start of the content, and so no chatter of adb or atrace. */
static bool is_content(const u8 *line, size_t length)
{
	return (length && strchr("#{[<", line[0])) || memmem(line, length, "] ", 2);
}

/* atrace -z writes some chatter, "TRACE:" on a line, and a zlib stream. */
static int find_atrace_stream(struct input *input)
{
	struct stage *top = input->top;

	for (size_t at = 0; at < PREAMBLE_SIZE;) {
		const u8 *line = top->held + top->start + at;
		size_t left = stage_held(top) - at;
		const u8 *end = memchr(line, '\n', left);
		size_t length = end ? (size_t)(end - line) : left;
		unsigned int returns = 0;
		int error;

		if (is_content(line, length) || length > PREAMBLE_SIZE)
			return PLAIN;
		if (!end) {
			ssize_t got = stage_hold_more(top);

			if (got <= 0)
				return (int)got;
			continue;
		}
		at += length + 1;
		for (; length && line[length - 1] == '\r'; length--)
			returns++;
		if (length < 6 || memcmp(line + length - 6, "TRACE:", 6) != 0)
			continue;
		error = hold(top, at + 2);
		if (error || stage_held(top) < at + 2 ||
		    !starts_as_zlib(top->held + top->start + at))
			return error;
		top->start += at;
		error = returns ? input_push_uncook(input, returns) : 0;
		return error ?: input_push_inflate(input) ?: DECODER_ADDED;
	}
	return PLAIN;
}

static int add_decoder(struct input *input)
{
	struct stage *top = input->top;
	int error = hold(top, MAGIC_SIZE);
	const u8 *bytes = top->held + top->start;

	if (error || stage_held(top) < 4)
		return error;
	if (STARTS_WITH(top, "\x1f\x8b") || starts_as_zlib(bytes))
		return input_push_inflate(input) ?: DECODER_ADDED;
	if (STARTS_WITH(top, "\x17\x08\x44tracing"))
		return input_push_trace_cmd(input) ?: DECODER_ADDED;
	if (STARTS_WITH(top, "\xff\xfe") || (bytes[0] && !bytes[1] && bytes[2] && !bytes[3]))
		return input_push_utf16(input, false) ?: DECODER_ADDED;
	if (STARTS_WITH(top, "\xfe\xff") || (!bytes[0] && bytes[1] && !bytes[2] && bytes[3]))
		return input_push_utf16(input, true) ?: DECODER_ADDED;
	input->is_perfetto = is_perfetto(top);
	if (input->is_perfetto)
		return PLAIN;
	while (STARTS_WITH(top, "\xef\xbb\xbf"))
		top->start += 3;
	return refuse_foreign(input) ?: find_atrace_stream(input);
}

/* A task's name may start with a brace too. */
static bool starts_with_event(const struct stage *stage, size_t at)
{
	const char *text = (const char *)stage->held + stage->start + at;
	const char *end = memchr(text, '\n', stage_held(stage) - at);
	struct trace_line line;

	return end && trace_line_parse(text, end, &line) == LINE_EVENT &&
	       line.comm.length < COMM_SIZE;
}

/* Its first key tells. No dump is so short that this waits for a second one. */
static int look_for_chrome_json(struct input *input, size_t at)
{
	int error = hold(input->top, at + FIRST_KEY_SIZE);

	if (error || !chrome_json_begins(input->top))
		return error;
	input->is_dump = false;
	return input_push_chrome_json(input);
}

static int look_for_json(struct input *input)
{
	struct stage *top = input->top;

	for (size_t at = 0; at < PREAMBLE_SIZE; at++) {
		int error = hold(top, at + 1);
		u8 byte;

		if (error || stage_held(top) <= at)
			return error;
		byte = top->held[top->start + at];
		if (!isspace(byte) && byte != '[') {
			input->is_dump = byte == '{' && !starts_with_event(top, at);
			return input->is_dump ? look_for_chrome_json(input, at) : 0;
		}
	}
	return 0;
}

static int stack_decoders(struct input *input)
{
	struct stat status;

	if (fstat(input->fd, &status))
		return log_error(-EIO, "cannot read %s: %s", input->name, strerror(errno));
	if (S_ISDIR(status.st_mode))
		return log_error(-EISDIR, "%s is a folder: name a trace or a dump in it",
				 input->name);
	/* trace_pipe passes for an empty regular file, and blocks as a pipe does. */
	input->regular = S_ISREG(status.st_mode) && status.st_size > 0;
	input->size_bytes = status.st_size;
	input->waits = true;
	if (!stage_push(input, sizeof(struct stage), stage_read_fd))
		return -ENOMEM;
	for (int depth = 0; depth <= INPUT_MAX_NESTING; depth++) {
		int found = add_decoder(input);

		if (found != DECODER_ADDED)
			return found || input->is_perfetto ? found : look_for_json(input);
	}
	return log_error(-EINVAL, "%s is packed more than %d layers deep: unpack it first",
			 input->name, INPUT_MAX_NESTING);
}

int input_open_fd(int fd, const char *name, struct input **result)
{
	struct input *input = calloc(1, sizeof(*input));
	int error;

	if (!input) {
		close(fd);
		return -ENOMEM;
	}
	input->fd = fd;
	input->name = strdup(name);
	error = input->name ? stack_decoders(input) : -ENOMEM;
	if (error)
		input_close(input);
	else
		*result = input;
	return error;
}

int input_open(const char *path, struct input **input)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) :
			    open(path, O_RDONLY | O_CLOEXEC);

	/* Not the errno itself: a file that is denied is bad input, not a kernel out of reach. */
	if (fd < 0)
		return log_error(errno == ENOENT ? -ENOENT : -EIO, "cannot open %s: %s", name,
				 strerror(errno));
	return input_open_fd(fd, name, input);
}

static ssize_t take(struct input *input, void *buffer, size_t size)
{
	struct stage *top = input->top;

	if (!stage_held(top)) {
		ssize_t got;

		if (size >= STAGE_BUFFER_SIZE / 2)
			return top->produce(top, buffer, size);
		got = stage_hold_more(top);
		if (got <= 0)
			return got;
	}
	return (ssize_t)stage_take_held(top, buffer, size);
}

ssize_t input_read(struct input *input, void *buffer, size_t size)
{
	input->waits = true;
	return take(input, buffer, size);
}

ssize_t input_read_now(struct input *input, void *buffer, size_t size)
{
	input->waits = false;
	return take(input, buffer, size);
}

bool input_is_dump(struct input *input)
{
	return input->is_dump;
}

bool input_is_perfetto(struct input *input)
{
	return input->is_perfetto;
}

int input_fd(struct input *input)
{
	return input->fd;
}

const char *input_name(struct input *input)
{
	return input->name;
}

bool input_may_be_live(struct input *input)
{
	return !input->regular && !input->packed;
}

int input_percent(struct input *input)
{
	if (!input->regular || input->read_bytes > input->size_bytes)
		return -1;
	return (int)(input->read_bytes * 100 / input->size_bytes);
}

void input_close(struct input *input)
{
	if (!input)
		return;
	close(input->fd);
	while (input->top) {
		struct stage *stage = input->top;

		input->top = stage->below;
		if (stage->close)
			stage->close(stage);
		free(stage);
	}
	free(input->name);
	free(input);
}
