// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Preloaded, this sends each of kbase's ioctls to the test, which answers it: see kbase_mock.py. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LEGACY_READER_AT 28

struct call {
	uint64_t request, value;
	char argument[1024];
};

struct answer {
	int32_t result; /* or a negative errno */
	int32_t reader; /* 1: the result is a new reader; 2: the argument gets one */
	int32_t pointer_at, pointed_size;
	char argument[1024];
	char pointed[4096];
};

static int forward(int socket, uint32_t request, char *argument)
{
	size_t size = (uintptr_t)argument >> 32 ? _IOC_SIZE(request) : 0;
	struct call call = { request, (uintptr_t)argument };
	struct answer answer;
	char *pointer;

	if (size)
		memcpy(call.argument, argument, size);
	if (write(socket, &call, sizeof(call)) < 0 || read(socket, &answer, sizeof(answer)) <= 0)
		abort();
	if (answer.pointer_at >= 0) {
		memcpy(&pointer, call.argument + answer.pointer_at, sizeof(pointer));
		memcpy(answer.argument + answer.pointer_at, &pointer, sizeof(pointer));
		memcpy(pointer, answer.pointed, (size_t)answer.pointed_size);
	}
	if (answer.reader) {
		int fd = open(getenv("MOCK_RING") ?: "", O_RDONLY);

		memcpy(answer.reader == 1 ? (void *)&answer.result :
					    answer.argument + LEGACY_READER_AT,
		       &fd, sizeof(fd));
	}
	if (answer.result >= 0 && size && memcmp(answer.argument, call.argument, size) != 0)
		memcpy(argument, answer.argument, size);
	errno = -answer.result;
	return answer.result < 0 ? -1 : answer.result;
}

int ioctl(int fd, unsigned long request, ...)
{
	unsigned int type = _IOC_TYPE(request);
	va_list arguments;
	void *argument;

	va_start(arguments, request);
	argument = va_arg(arguments, void *);
	va_end(arguments);
	if (type == 0x80 || type == 0x82 || type == 0xbe || type == 0xbf)
		return forward((int)strtol(getenv("MOCK_SOCKET") ?: "", NULL, 10),
			       (uint32_t)request, argument);
	return (int)syscall(SYS_ioctl, fd, request, argument);
}
