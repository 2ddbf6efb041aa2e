/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The numbers in kbase's gator events, which both layouts share. */
#ifndef GPUSIM_GATOR_H
#define GPUSIM_GATOR_H

#define JOB_START(slot) (1u << 24 | (slot) << 16)
#define JOB_STOP(slot) (2u << 24 | (slot) << 16)
#define JOB_SOFT_STOPPED(slot) (3u << 24 | (slot) << 16)

#define DOMAIN_SHADER 0x100
#define DOMAIN_TILER 0x110
#define DOMAIN_L2 0x120
#define SHADER_CORES 15

#endif
