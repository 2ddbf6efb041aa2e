// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The places are those of Arm's libGPUCounters, and for Midgard of HWCPipe. */
#include "drivers/counters/families.h"

#define F(index) CELL(BLOCK_FRONT_END, index)
#define T(index) CELL(BLOCK_TILER, index)
#define M(index) CELL(BLOCK_MEMORY, index)
#define C(index) CELL(BLOCK_CORE, index)

/* A run of values without a designator goes on in the order of enum hardware_counter. */
// clang-format off
#define JOB_MANAGER(gpu, fragment, vertex, compute) \
	[HW_gpu_active] = F(gpu), \
	[HW_fragment_queue_active] = F((fragment) + 2), [HW_fragment_jobs] = F(fragment), F((fragment) + 1), \
	[HW_vertex_queue_active] = F((vertex) + 2), [HW_vertex_jobs] = F(vertex), F((vertex) + 1), \
	[HW_compute_queue_active] = F((compute) + 2), [HW_compute_jobs] = F(compute)

#define CSF(gpu, fragment, vertex, compute) \
	[HW_gpu_active] = F(gpu), \
	F(fragment), F((fragment) + 6), F((fragment) + 1), F((fragment) + 2), \
	F(vertex), F((vertex) + 6), F((vertex) + 1), F((vertex) + 2), \
	F(compute), F((compute) + 6), F((compute) + 1)

#define MIDGARD(tiler_active, visible) \
	JOB_MANAGER(6, 8, 16, 24), \
	[HW_tiler_active] = T(tiler_active), T(visible), T((visible) + 1), T((visible) + 2), \
	[HW_tiles] = C(20), C(21), C(4), C(22), C(26), C(27), \
	[HW_texture_cycles] = C(42), C(32), \
	[HW_ext_read_beats] = M(31), M(30), M(54), M(58)

#define BIFROST_ON(texture) \
	[HW_tiler_active] = T(4), T(11), T(12), T(13), T(14), \
	[HW_tiles] = C(18), C(19), C(4), C(22), C(26), \
	[HW_texture_cycles] = C(texture), \
	[HW_ls_read_full] = C(44), C(45), C(46), C(47), C(48), \
	[HW_ext_read_beats] = M(32), M(47), M(33), M(48), M(37), M(38), M(39), M(40), M(41)

#define BIFROST(texture) JOB_MANAGER(6, 8, 16, 24), BIFROST_ON(texture), [HW_arith_instr] = C(28)
#define VALHALL_ON BIFROST_ON(39), [HW_arith_fma] = C(27), C(28), C(29)
#define FIFTH_ON VALHALL_ON, [HW_prims_culled_scissor] = T(70)

static const struct family families[] = {
	{ { { 0x6956, "T600" }, { 0x0620, "T620" } },
	  256, 16, 64, ARITHMETIC_ONE_PIPE, { MIDGARD(45, 13) } },
	{ { { 0x0720, "T720" } },
	  256, 16, 64, ARITHMETIC_ONE_PIPE,
	  { JOB_MANAGER(4, 6, 9, 12),
	    [HW_tiler_active] = T(22), T(11), T(12), T(13),
	    [HW_tiles] = C(15), C(16), C(4), C(17), C(20), C(21),
	    [HW_texture_cycles] = C(29), C(24),
	    [HW_ext_read_beats] = M(5), M(4), M(12), M(13) } },
	{ { { 0x0750, "T760" }, { 0x0860, "T860" }, { 0x0880, "T880" } },
	  1024, 16, 64, ARITHMETIC_ONE_PIPE, { MIDGARD(45, 13) } },
	{ { { 0x0820, "T820" }, { 0x0830, "T830" } },
	  1024, 16, 64, ARITHMETIC_ONE_PIPE, { MIDGARD(22, 11) } },
	{ { { 0x6000, "G71" }, { 0x6001, "G72" } },
	  1024, 16, 64, ARITHMETIC_ONE_PIPE, { BIFROST(40) } },
	{ { { 0x7000, "G51" }, { 0x7001, "G76" }, { 0x7002, "G52" }, { 0x7003, "G31" } },
	  1024, 16, 64, ARITHMETIC_ONE_PIPE, { BIFROST(43) } },
	{ { { 0x9000, "G77" }, { 0x9001, "G57" }, { 0x9002, "G78" }, { 0x9003, "G57" },
	    { 0x9004, "G68" }, { 0x9005, "G78AE" } },
	  1024, 16, 64, ARITHMETIC_PARALLEL, { JOB_MANAGER(6, 8, 16, 24), VALHALL_ON } },
	{ { { 0xa002, "G710" }, { 0xa003, "G510" }, { 0xa004, "G310" }, { 0xa007, "G610" } },
	  1024, 32, 64, ARITHMETIC_SERIAL, { CSF(4, 32, 16, 24), VALHALL_ON } },
	{ { { 0xb002, "G715" }, { 0xb003, "G615" } },
	  1024, 32, 128, ARITHMETIC_TWIN_FMA, { CSF(6, 32, 16, 24), VALHALL_ON } },
	{ { { 0xc000, "G720" }, { 0xc001, "G620" } },
	  4096, 32, 128, ARITHMETIC_TWIN_FMA, { CSF(4, 32, 16, 24), FIFTH_ON } },
	{ { { 0xd000, "G725 or G925" }, { 0xd001, "G625" }, { 0xe000, "G1" }, { 0xe001, "G1" },
	    { 0xe003, "G1" } },
	  4096, 32, 128, ARITHMETIC_TWO_SLOTS,
	  { CSF(4, 48, 64, 32), FIFTH_ON, [HW_arith_slot1] = C(118) } },
};
// clang-format on

u16 family_product_key(u64 gpu_id)
{
	u16 product = (u16)(gpu_id >> 16);

	/* From the G1 on, the register has 64 bits, and this marks it. */
	if (product >> 12 == 0xf)
		return gpu_id >> 56 > 0xf ? product :
					    (u16)(gpu_id >> 56 << 12 | (gpu_id >> 32 & 0xff));
	return product == 0x6956 || product < 0x1000 ? product : product & 0xf00f;
}

const struct family *family_find(u16 product_key, const char **name)
{
	for (const struct family *family = families; family < families + ARRAY_SIZE(families);
	     family++) {
		for (size_t i = 0; i < ARRAY_SIZE(family->products); i++) {
			*name = family->products[i].name;
			if (*name && family->products[i].key == product_key)
				return family;
		}
	}
	return NULL;
}
