// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Without BTF, frames are only counted and timed. */
#include "apps/presents.h"
