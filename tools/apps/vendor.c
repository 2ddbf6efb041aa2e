// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The functions that present a frame in a vendor's EGL and in Android's libgui, doing nothing. */
#define EXPORT __attribute__((noinline))

static volatile unsigned int calls;

EXPORT int eglSwapBuffers(void *display, void *surface)
{
	return (int)++calls;
}

/* One way in leads to another, and that is still one frame. */
EXPORT int eglSwapBuffersWithDamageKHR(void *display, void *surface)
{
	return eglSwapBuffers(display, surface) + 1;
}

EXPORT int
queue_buffer(void *surface) __asm__("_ZN7android7Surface11queueBufferEP19ANativeWindowBufferi");

int queue_buffer(void *surface)
{
	return (int)++calls;
}

/* For the benchmark. Called as a swap is, its opcode is that of damage. */
EXPORT int wl_proxy_marshal_array_flags(void *proxy, unsigned int opcode)
{
	return (int)++calls;
}
