// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The floor for a reader of counters: it takes each sample of 1 ms from the ring, and looks at none. */
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <sys/ioctl.h>

#define SET_UP 0xc0108039
#define COMMAND 0x4010bf00
#define GET 0x8010bf01
#define PUT 0x4010bf10

int main(void)
{
	uint64_t requests[2][4] = { { 0x1000, 1, 1000000 } }, access[2];
	uint64_t list[2] = { 2 | (uint64_t)sizeof(requests[0]) << 32, (uintptr_t)requests };
	int reader = ioctl(open("/dev/mali0", O_RDWR), SET_UP, list);

	if (ioctl(reader, COMMAND, (uint64_t[2]){ 1 }))
		return 1;
	while (!poll(0, 0, 16))
		while (!ioctl(reader, GET, access))
			ioctl(reader, PUT, access);
	return 1;
}
