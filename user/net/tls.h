/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* TLS for a client, by OpenSSL, which is loaded at need. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct bufferevent;
struct event_base;
struct tls;

/* Trusts the certificates in `ca_path`, or else the system's. Reports its own failure. */
int tls_open(const char *ca_path, struct tls **tls);

/* A stream, not yet connected, that accepts only a certificate for `host`. May be NULL. */
struct bufferevent *tls_stream(struct tls *tls, struct event_base *base, const char *host);

/* Says why the stream failed, if TLS was the cause. */
bool tls_explain(struct bufferevent *stream, char *out, size_t size);

/* Takes NULL too. */
void tls_close(struct tls *tls);
