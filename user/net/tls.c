// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "net/tls.h"

#include <errno.h>
#include <event2/bufferevent_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/types.h"
#include "net/library.h"
#include "util/log.h"

#define FUNCTIONS(X)                                    \
	X(bufferevent_get_openssl_error)                \
	X(bufferevent_openssl_get_ssl)                  \
	X(bufferevent_openssl_set_allow_dirty_shutdown) \
	X(bufferevent_openssl_socket_new)               \
	X(ERR_clear_error)                              \
	X(ERR_reason_error_string)                      \
	X(SSL_CTX_ctrl)                                 \
	X(SSL_CTX_free)                                 \
	X(SSL_CTX_load_verify_locations)                \
	X(SSL_CTX_new)                                  \
	X(SSL_CTX_set_default_verify_paths)             \
	X(SSL_CTX_set_verify)                           \
	X(SSL_ctrl)                                     \
	X(SSL_free)                                     \
	X(SSL_get0_param)                               \
	X(SSL_get_verify_result)                        \
	X(SSL_new)                                      \
	X(TLS_client_method)                            \
	X(X509_VERIFY_PARAM_set1_host)                  \
	X(X509_VERIFY_PARAM_set1_ip_asc)                \
	X(X509_verify_cert_error_string)

static struct {
	FUNCTIONS(LIBRARY_MEMBER)
} ssl;

static int load(void)
{
#define X(name) LIBRARY_FUNCTION(ssl, name),
	const struct library_function functions[] = { FUNCTIONS(X) };
#undef X

	/* OpenSSL's own functions are found through it, so both are of one version. */
	return library_load("libevent_openssl-2.1.so.7", functions, ARRAY_SIZE(functions),
			    "an https URL", "libevent-openssl-2.1-7");
}

/* A static build's OpenSSL knows only where Debian keeps them. */
static void trust_the_system(SSL_CTX *context)
{
	static const char *const bundles[] = { "/etc/ssl/certs/ca-certificates.crt",
					       "/etc/pki/tls/certs/ca-bundle.crt",
					       "/etc/ssl/cert.pem" };

	ssl.SSL_CTX_set_default_verify_paths(context);
	if (!LIBRARY_LINKED_IN || getenv("SSL_CERT_FILE") || getenv("SSL_CERT_DIR") ||
	    !access("/usr/lib/ssl/certs", F_OK))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(bundles); i++)
		if (ssl.SSL_CTX_load_verify_locations(context, bundles[i], NULL) == 1)
			return;
}

int tls_open(const char *ca_path, struct tls **tls)
{
	SSL_CTX *context;
	int error = load();

	if (error)
		return error;
	context = ssl.SSL_CTX_new(ssl.TLS_client_method());
	if (!context)
		return log_error(-EIO, "OpenSSL does not start; check its configuration file");
	ssl.SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, NULL);
	ssl.SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
	if (!ca_path) {
		trust_the_system(context);
	} else if (ssl.SSL_CTX_load_verify_locations(context, ca_path, NULL) != 1) {
		ssl.SSL_CTX_free(context);
		return log_error(-EINVAL, "cannot read a certificate from %s; give a PEM file",
				 ca_path);
	}
	*tls = (struct tls *)context;
	return 0;
}

static bool expect_host(SSL *session, const char *host)
{
	X509_VERIFY_PARAM *checks = ssl.SSL_get0_param(session);

	if (ssl.X509_VERIFY_PARAM_set1_ip_asc(checks, host) == 1)
		return true;
	return ssl.X509_VERIFY_PARAM_set1_host(checks, host, 0) == 1 &&
	       ssl.SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
			    (void *)host) == 1;
}

struct bufferevent *tls_stream(struct tls *tls, struct event_base *base, const char *host)
{
	SSL *session = ssl.SSL_new((SSL_CTX *)tls);
	struct bufferevent *stream;

	if (!session || !expect_host(session, host)) {
		ssl.SSL_free(session);
		return NULL;
	}
	ssl.ERR_clear_error();
	stream =
		ssl.bufferevent_openssl_socket_new(base, -1, session, BUFFEREVENT_SSL_CONNECTING,
						   BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS);
	/* HTTP knows where its reply ends, and many servers just close. */
	if (stream)
		ssl.bufferevent_openssl_set_allow_dirty_shutdown(stream, 1);
	return stream;
}

bool tls_explain(struct bufferevent *stream, char *out, size_t size)
{
	long verdict = ssl.SSL_get_verify_result(ssl.bufferevent_openssl_get_ssl(stream));
	unsigned long error;

	if (verdict != X509_V_OK) {
		snprintf(out, size,
			 "its certificate is refused: %s (check the host name and this device's "
			 "clock; --push-ca or $SSL_CERT_FILE names a private authority)",
			 ssl.X509_verify_cert_error_string(verdict));
		return true;
	}
	while ((error = ssl.bufferevent_get_openssl_error(stream))) {
		const char *reason = ssl.ERR_reason_error_string(error);

		if (reason && ERR_GET_LIB(error) == ERR_LIB_SSL) {
			snprintf(out, size, "TLS failed: %s (does that port speak https?)", reason);
			return true;
		}
	}
	return false;
}

void tls_close(struct tls *tls)
{
	if (tls)
		ssl.SSL_CTX_free((SSL_CTX *)tls);
}
