// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * A plugin for QEMU that counts the guest's instructions by address, so that a profile is exact and
 * costs the guest nothing. Its one argument is folder=DIR. DIR/mark holds an address: each time the
 * guest gets there, the counts since the time before are added to DIR/counts, and end with a zero.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Debian packages no header for these. */
struct translation;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct translation *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct translation *, void (*)(unsigned int, void *),
					  int flags, void *context);
uint64_t qemu_plugin_tb_vaddr(const struct translation *);
size_t qemu_plugin_tb_n_insns(const struct translation *);

/* QEMU 9 and later take no less than 2. */
#ifndef INTERFACE_VERSION
#define INTERFACE_VERSION 1
#endif
int qemu_plugin_version = INTERFACE_VERSION;

static struct block {
	uint64_t address;
	uint64_t instructions;
	uint64_t length;
	struct block *next;
} * blocks;
static const volatile uint64_t *mark;
static FILE *counts;

static void count(unsigned int cpu, void *context)
{
	struct block *block = context;

	block->instructions += block->length;
}

static void write_counts(unsigned int cpu, void *context)
{
	for (struct block *block = blocks; block; block = block->next) {
		if (block->instructions)
			fwrite(block, sizeof(uint64_t), 2, counts);
		block->instructions = 0;
	}
	fwrite(&(struct block){ 0 }, sizeof(uint64_t), 2, counts);
	fflush(counts);
}

static void translated(uint64_t id, struct translation *translation)
{
	struct block *block = malloc(sizeof(*block));

	if (!block)
		abort();
	*block = (struct block){ qemu_plugin_tb_vaddr(translation), 0,
				 qemu_plugin_tb_n_insns(translation), blocks };
	blocks = block;
	qemu_plugin_register_vcpu_tb_exec_cb(
		translation, block->address == *mark ? write_counts : count, 0, block);
}

int qemu_plugin_install(uint64_t id, const void *about, int argc, char **argv)
{
	int folder = argc == 1 ? open(argv[0] + strlen("folder="), O_DIRECTORY) : -1;

	mark = mmap(NULL, sizeof(*mark), PROT_READ, MAP_SHARED, openat(folder, "mark", O_RDONLY),
		    0);
	counts = fdopen(openat(folder, "counts", O_WRONLY | O_APPEND), "a");
	if (mark == MAP_FAILED || !counts)
		return 1;
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	return 0;
}
