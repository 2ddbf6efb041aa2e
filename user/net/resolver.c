// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "net/resolver.h"

#include <arpa/inet.h>
#include <event2/dns.h>
#include <event2/event.h>
#include <stdlib.h>

#include "net/library.h"
#include "util/text.h"

/* It runs to its own end, which libevent's timeouts bound, even if nobody waits for it any more. */
struct lookup {
	struct resolver *resolver; /* or NULL */
	struct event_base *base;
	struct evdns_base *dns;
};

static const struct evutil_addrinfo hints = { .ai_socktype = SOCK_STREAM,
					      .ai_protocol = IPPROTO_TCP };

static void conclude(struct resolver *resolver, int result, const struct evutil_addrinfo *found)
{
	for (; found && resolver->count < RESOLVER_MAX_ADDRESSES; found = found->ai_next) {
		const void *address = &((struct sockaddr_in *)found->ai_addr)->sin_addr;

		if (found->ai_family == AF_INET6)
			address = &((struct sockaddr_in6 *)found->ai_addr)->sin6_addr;
		if (inet_ntop(found->ai_family, address, resolver->addresses[resolver->count],
			      INET6_ADDRSTRLEN))
			resolver->count++;
	}
	resolver->failure = evutil_gai_strerror(result);
	resolver->lookup = NULL;
	event_active(resolver->done, 0, 0);
}

static void free_lookup(evutil_socket_t fd, short events, void *context)
{
	struct lookup *lookup = context;

	evdns_base_free(lookup->dns, 0);
	free(lookup);
}

static void on_found(int result, struct evutil_addrinfo *found, void *context)
{
	struct lookup *lookup = context;

	if (lookup->resolver)
		conclude(lookup->resolver, result, found);
	if (found)
		evutil_freeaddrinfo(found);
	/* Later: libevent may still be cancelling the query for the other kind of address. */
	event_base_once(lookup->base, -1, EV_TIMEOUT, free_lookup, lookup, &(struct timeval){ 1 });
}

/* The configuration is read each time, since a device may get its network long after we start. */
static void start_lookup(struct resolver *resolver, const char *host)
{
	struct event_base *base = event_get_base(resolver->done);
	struct evdns_base *dns = evdns_base_new(base, 0);
	struct lookup *lookup = dns ? malloc(sizeof(*lookup)) : NULL;

	if (!lookup) {
		if (dns)
			evdns_base_free(dns, 0);
		conclude(resolver, EVUTIL_EAI_MEMORY, NULL);
		return;
	}
	*lookup = (struct lookup){ resolver, base, dns };
	resolver->lookup = lookup;
	evdns_base_resolv_conf_parse(dns, DNS_OPTIONS_ALL, "/etc/resolv.conf");
	/* Some home routers answer a name in mixed case with another case. */
	evdns_base_set_option(dns, "randomize-case", "0");
	evdns_getaddrinfo(dns, host, NULL, &hints, on_found, lookup);
}

void resolver_start(struct resolver *resolver, const char *host, bool may_block, struct event *done)
{
	struct evutil_addrinfo *found = NULL;
	struct in6_addr number;
	int result;

	*resolver = (struct resolver){ .done = done };
	if (inet_pton(AF_INET, host, &number) == 1 || inet_pton(AF_INET6, host, &number) == 1) {
		text_copy(resolver->addresses[resolver->count++], INET6_ADDRSTRLEN, host);
		conclude(resolver, 0, NULL);
	} else if (may_block && !LIBRARY_LINKED_IN) {
		result = evutil_getaddrinfo(host, NULL, &hints, &found);
		conclude(resolver, result, found);
		if (found)
			evutil_freeaddrinfo(found);
	} else {
		start_lookup(resolver, host);
	}
}

void resolver_cancel(struct resolver *resolver)
{
	if (resolver->lookup)
		resolver->lookup->resolver = NULL;
	resolver->lookup = NULL;
}
