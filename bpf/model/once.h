/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The verifier walks inlined code once for every path that leads to it, and a global function only
 * once. So a long computation is cut into steps, each a function of `m` and up to five scalars that
 * returns an int. VERIFIED_ONCE() follows its definition, and ONCE() calls it.
 *
 * The _WITH forms are for a step that also takes a driver's state, and returns a number or nothing.
 * On Linux 5.10 a global function takes scalars only, so in a program it finds the state by name.
 */
#pragma once

#ifdef __bpf__
#define VERIFIED_ONCE(name, parameters, ...)                 \
	__attribute__((noinline)) int name##_once parameters \
	{                                                    \
		return name(NULL, __VA_ARGS__);              \
	}
#define RESULT_OR_0(call) \
	__builtin_choose_expr(__builtin_types_compatible_p(typeof(call), void), (call, 0), call)
#define VERIFIED_ONCE_WITH(state, name, parameters, ...)               \
	__attribute__((noinline)) u64 name##_once parameters           \
	{                                                              \
		return RESULT_OR_0(name(NULL, &(state), __VA_ARGS__)); \
	}
#define ONCE(m, name, ...) name##_once(__VA_ARGS__)
#define ONCE_WITH(m, state, name, ...) name##_once(__VA_ARGS__)
#else
#define VERIFIED_ONCE(name, parameters, ...)
#define VERIFIED_ONCE_WITH(state, name, parameters, ...)
#define ONCE(m, name, ...) name(m, __VA_ARGS__)
#define ONCE_WITH(m, state, name, ...) name(m, state, __VA_ARGS__)
#endif
