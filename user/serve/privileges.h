/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Gives up what attaching needs. */
#pragma once

/*
 * Leaves this process with no capability and no way to gain one, and as `nobody` if it was root.
 * Reports its own failure.
 */
int privileges_drop(void);
