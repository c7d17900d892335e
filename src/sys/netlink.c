/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "sys/netlink.h"

#include <errno.h>
#include <linux/ethtool_netlink.h>
#include <linux/nl80211.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdbool.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

/* ethtool's letter for each WAKE_ bit, from the lowest. */
static const char wake_letters[] = "pumbagsf";

struct exchange {
	struct nl_sock *socket;
	struct nl_msg *request;
	struct nl_msg *reply;
	int status; /* positive until the kernel has had its last word */
};

static int on_reply(struct nl_msg *message, void *context)
{
	struct exchange *exchange = context;

	if (!exchange->reply) {
		nlmsg_get(message);
		exchange->reply = message;
	}
	return NL_OK;
}

static int on_done(__attribute__((unused)) struct nl_msg *message, void *context)
{
	((struct exchange *)context)->status = 0;
	return NL_STOP;
}

/* libnl's own error codes lose the kernel's reason. */
static int on_error(__attribute__((unused)) struct sockaddr_nl *peer, struct nlmsgerr *error,
		    void *context)
{
	((struct exchange *)context)->status = error->error;
	return NL_STOP;
}

/* If this fails, the request can still be filled in, and exchange_run() returns the failure. */
static void exchange_begin(struct exchange *exchange, const char *family_name, uint8_t command)
{
	*exchange = (struct exchange){ nl_socket_alloc(), nlmsg_alloc(), NULL, 1 };
	if (!exchange->socket || !exchange->request)
		out_of_memory();

	const int family = genl_connect(exchange->socket) < 0
				   ? -1
				   : genl_ctrl_resolve(exchange->socket, family_name);
	if (family < 0)
		exchange->status = -EOPNOTSUPP;
	genlmsg_put(exchange->request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, command, 1);
	nl_socket_modify_cb(exchange->socket, NL_CB_VALID, NL_CB_CUSTOM, on_reply, exchange);
	nl_socket_modify_cb(exchange->socket, NL_CB_ACK, NL_CB_CUSTOM, on_done, exchange);
	nl_socket_modify_err_cb(exchange->socket, NL_CB_CUSTOM, on_error, exchange);
}

static int exchange_run(struct exchange *exchange)
{
	if (exchange->status > 0 && nl_send_auto(exchange->socket, exchange->request) < 0)
		return -EIO;
	while (exchange->status > 0) {
		if (nl_recvmsgs_default(exchange->socket) < 0 && exchange->status > 0)
			return -EIO;
	}
	return exchange->status;
}

static struct nlattr *reply_attribute(const struct exchange *exchange, int type)
{
	return exchange->reply ? nlmsg_find_attr(nlmsg_hdr(exchange->reply), GENL_HDRLEN, type)
			       : NULL;
}

static int exchange_end(struct exchange *exchange, int status)
{
	nlmsg_free(exchange->reply);
	nlmsg_free(exchange->request);
	nl_socket_free(exchange->socket);
	return status;
}

int wifi_get_power_save(unsigned interface, char *value, size_t size)
{
	struct exchange exchange;

	exchange_begin(&exchange, NL80211_GENL_NAME, NL80211_CMD_GET_POWER_SAVE);
	nla_put_u32(exchange.request, NL80211_ATTR_IFINDEX, interface);
	const int status = exchange_run(&exchange);
	struct nlattr *state = reply_attribute(&exchange, NL80211_ATTR_PS_STATE);
	if (status < 0 || !state)
		return exchange_end(&exchange, status < 0 ? status : -EPROTO);
	text_copy(value, size, nla_get_u32(state) == NL80211_PS_ENABLED ? "on" : "off");
	return exchange_end(&exchange, 0);
}

int wifi_set_power_save(unsigned interface, const char *value)
{
	struct exchange exchange;

	exchange_begin(&exchange, NL80211_GENL_NAME, NL80211_CMD_SET_POWER_SAVE);
	nla_put_u32(exchange.request, NL80211_ATTR_IFINDEX, interface);
	nla_put_u32(exchange.request, NL80211_ATTR_PS_STATE,
		    strcmp(value, "on") == 0 ? NL80211_PS_ENABLED : NL80211_PS_DISABLED);
	return exchange_end(&exchange, exchange_run(&exchange));
}

static void begin_wake_on_lan(struct exchange *exchange, uint8_t command, unsigned interface)
{
	exchange_begin(exchange, ETHTOOL_GENL_NAME, command);
	struct nlattr *header =
		nla_nest_start(exchange->request, ETHTOOL_A_WOL_HEADER | NLA_F_NESTED);
	nla_put_u32(exchange->request, ETHTOOL_A_HEADER_DEV_INDEX, interface);
	nla_put_u32(exchange->request, ETHTOOL_A_HEADER_FLAGS, ETHTOOL_FLAG_COMPACT_BITSETS);
	nla_nest_end(exchange->request, header);
}

static uint32_t bitset_word(struct nlattr *bitset, int type)
{
	struct nlattr *words = bitset ? nla_find(nla_data(bitset), nla_len(bitset), type) : NULL;

	return words && nla_len(words) >= (int)sizeof(uint32_t) ? nla_get_u32(words) : 0;
}

int ethtool_get_wake_on_lan(unsigned interface, char *value, size_t size)
{
	struct exchange exchange;
	char letters[sizeof(wake_letters)] = "d";

	begin_wake_on_lan(&exchange, ETHTOOL_MSG_WOL_GET, interface);
	const int status = exchange_run(&exchange);
	struct nlattr *modes = reply_attribute(&exchange, ETHTOOL_A_WOL_MODES);
	if (status < 0 || !bitset_word(modes, ETHTOOL_A_BITSET_MASK))
		return exchange_end(&exchange, status < 0 ? status : -EOPNOTSUPP);

	const uint32_t enabled = bitset_word(modes, ETHTOOL_A_BITSET_VALUE);
	for (size_t bit = 0, length = 0; wake_letters[bit]; bit++) {
		if (enabled & (1U << bit))
			letters[length++] = wake_letters[bit];
	}
	text_copy(value, size, letters);
	return exchange_end(&exchange, 0);
}

int ethtool_set_wake_on_lan(unsigned interface, const char *value)
{
	struct exchange exchange;
	uint32_t enabled = 0;

	for (size_t bit = 0; wake_letters[bit]; bit++) {
		if (strchr(value, wake_letters[bit]))
			enabled |= 1U << bit;
	}
	begin_wake_on_lan(&exchange, ETHTOOL_MSG_WOL_SET, interface);
	struct nlattr *modes = nla_nest_start(exchange.request, ETHTOOL_A_WOL_MODES | NLA_F_NESTED);
	nla_put_flag(exchange.request, ETHTOOL_A_BITSET_NOMASK);
	nla_put_u32(exchange.request, ETHTOOL_A_BITSET_SIZE, sizeof(wake_letters) - 1);
	nla_put_u32(exchange.request, ETHTOOL_A_BITSET_VALUE, enabled);
	nla_nest_end(exchange.request, modes);
	return exchange_end(&exchange, exchange_run(&exchange));
}
