#include "guest-net/steer.h"

#include <err.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/bpf.h>

#include "common/util.h"
#include "guest-net/addresses.h"

#define MAX_OWN_ADDRESSES 1024

#define INSTRUCTION(operation, to, from, offset, value)                                                      \
	{                                                                                                    \
		(operation), (to), (from), (offset), (int32_t)(value)                                        \
	}
#define SET(to, value) INSTRUCTION(BPF_ALU64 | BPF_MOV, to, 0, 0, value)
#define COPY(to, from) INSTRUCTION(BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0)
#define COMPUTE(operation, to, value) INSTRUCTION(BPF_ALU64 | (operation), to, 0, 0, value)
#define LOAD(to, field) INSTRUCTION(BPF_LDX | BPF_MEM, to, CONTEXT, offsetof(struct bpf_sk_lookup, field), 0)
#define CALL(function) INSTRUCTION(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##function)
/* Until resolve_jumps has run, a jump's offset holds the number of its label. */
#define IF(test, left, value, label) INSTRUCTION(BPF_JMP32 | (test), left, 0, label, value)
#define IF_POINTER(test, label) INSTRUCTION(BPF_JMP | (test), RESULT, 0, label, 0)
#define LABEL(label) INSTRUCTION(BPF_JMP | BPF_JA, 0, 0, 0, label)
#define LOOK_UP(map, key)                                                                                    \
	INSTRUCTION(BPF_STX | BPF_MEM, FRAME, key, -4, 0), COPY(ARGUMENT2, FRAME),                           \
		COMPUTE(BPF_ADD, ARGUMENT2, -4),                                                             \
		INSTRUCTION(BPF_LD | BPF_DW, ARGUMENT1, BPF_PSEUDO_MAP_FD, 0, map),                          \
		INSTRUCTION(0, 0, 0, 0, 0), CALL(map_lookup_elem)

enum { RESULT, ARGUMENT1, ARGUMENT2, ARGUMENT3, CONTEXT = 6, ADDRESS, PROTOCOL, SOCKET, FRAME };
enum label { NOT_DNS = 1, TAKE, PASS };

static int own_addresses = -1;

static int bpf(enum bpf_cmd command, union bpf_attr *request)
{
	return (int)syscall(SYS_bpf, command, request, sizeof(*request));
}

/* The kernel refuses a request whose unused bytes are not zero, which an initialiser does not promise. */
static void clear(union bpf_attr *request)
{
	memset(request, 0, sizeof(*request));
}

static int map_create(enum bpf_map_type type, uint32_t capacity)
{
	union bpf_attr request;

	clear(&request);
	request.map_type = type;
	request.key_size = request.value_size = sizeof(uint32_t);
	request.max_entries = capacity;

	int map = bpf(BPF_MAP_CREATE, &request);

	if (map < 0)
		die_errno("cannot create a BPF map");
	return map;
}

static bool map_command(enum bpf_cmd command, int map, const uint32_t *key, uint32_t *value)
{
	union bpf_attr request;

	clear(&request);
	request.map_fd = (uint32_t)map;
	request.key = (uintptr_t)key;
	request.value = (uintptr_t)value;
	return bpf(command, &request) == 0;
}

static bool is_conditional_jump(const struct bpf_insn *instruction)
{
	int class = BPF_CLASS(instruction->code);

	return (class == BPF_JMP || class == BPF_JMP32) && instruction->off != 0;
}

/* Jumps go forward only. Each label ends as a jump to the next instruction, which the kernel removes. */
static void resolve_jumps(struct bpf_insn *code, size_t count)
{
	size_t places[PASS + 1] = {0};

	for (size_t i = count; i-- > 0;) {
		if (code[i].code == (BPF_JMP | BPF_JA)) {
			places[code[i].imm] = i;
			code[i].imm = 0;
		} else if (is_conditional_jump(&code[i])) {
			code[i].off = (int16_t)(places[code[i].off] - i - 1);
		}
	}
}

static int load_program(int sockets)
{
	/* NOLINTBEGIN(misc-redundant-expression): several of BPF's constants are zero. */
	struct bpf_insn code[] = {
		COPY(CONTEXT, ARGUMENT1),
		LOAD(RESULT, family),
		IF(BPF_JNE, RESULT, AF_INET, PASS),
		LOAD(ADDRESS, local_ip4),
		LOAD(PROTOCOL, protocol),
		IF(BPF_JNE, ADDRESS, htonl(RESOLVER_ADDRESS), NOT_DNS),
		LOAD(RESULT, local_port),
		IF(BPF_JEQ, RESULT, DNS_PORT, TAKE),

		LABEL(NOT_DNS),
		IF(BPF_JNE, PROTOCOL, IPPROTO_TCP, PASS),
		COPY(RESULT, ADDRESS),
		COMPUTE(BPF_AND, RESULT, htonl(IN_CLASSA_NET)),
		IF(BPF_JEQ, RESULT, htonl(INADDR_LOOPBACK & IN_CLASSA_NET), PASS),
		LOOK_UP(own_addresses, ADDRESS),
		IF_POINTER(BPF_JNE, PASS),

		LABEL(TAKE),
		LOOK_UP(sockets, PROTOCOL),
		IF_POINTER(BPF_JEQ, PASS),
		COPY(SOCKET, RESULT),
		COPY(ARGUMENT1, CONTEXT),
		COPY(ARGUMENT2, SOCKET),
		SET(ARGUMENT3, 0),
		CALL(sk_assign),
		COPY(ARGUMENT1, SOCKET),
		CALL(sk_release),

		LABEL(PASS),
		SET(RESULT, SK_PASS),
		INSTRUCTION(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};
	/* NOLINTEND(misc-redundant-expression) */
	union bpf_attr request;

	resolve_jumps(code, COUNT_OF(code));
	clear(&request);
	request.prog_type = BPF_PROG_TYPE_SK_LOOKUP;
	request.expected_attach_type = BPF_SK_LOOKUP;
	request.insns = (uintptr_t)code;
	request.insn_cnt = COUNT_OF(code);
	request.license = (uintptr_t) "";

	int program = bpf(BPF_PROG_LOAD, &request);

	if (program < 0)
		die_errno("cannot load the BPF program");
	return program;
}

static void attach(int program)
{
	union bpf_attr request;
	int network = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);

	if (network < 0)
		die_errno("cannot open /proc/self/ns/net");
	clear(&request);
	request.link_create.prog_fd = (uint32_t)program;
	request.link_create.target_fd = (uint32_t)network;
	request.link_create.attach_type = BPF_SK_LOOKUP;
	/* The link's descriptor stays open: closing it would detach the program. */
	if (bpf(BPF_LINK_CREATE, &request) < 0)
		die_errno("cannot attach the BPF program");
	close(network);
}

static void add_socket(int sockets, uint32_t protocol, int fd)
{
	if (!map_command(BPF_MAP_UPDATE_ELEM, sockets, &protocol, &(uint32_t){(uint32_t)fd}))
		die_errno("cannot hand a socket to the BPF program");
}

void steer_install(int listener, int datagrams)
{
	int sockets = map_create(BPF_MAP_TYPE_SOCKMAP, IPPROTO_UDP + 1);

	add_socket(sockets, IPPROTO_TCP, listener);
	add_socket(sockets, IPPROTO_UDP, datagrams);
	own_addresses = map_create(BPF_MAP_TYPE_HASH, MAX_OWN_ADDRESSES);
	steer_refresh_own_addresses();
	attach(load_program(sockets));
}

/* Each address is stamped with the refresh that last saw it. */
static void forget_addresses_before(uint32_t refresh)
{
	uint32_t next, seen;
	bool more = map_command(BPF_MAP_GET_NEXT_KEY, own_addresses, NULL, &next);

	while (more) {
		uint32_t address = next;

		more = map_command(BPF_MAP_GET_NEXT_KEY, own_addresses, &address, &next);
		if (map_command(BPF_MAP_LOOKUP_ELEM, own_addresses, &address, &seen) && seen != refresh)
			map_command(BPF_MAP_DELETE_ELEM, own_addresses, &address, NULL);
	}
}

void steer_refresh_own_addresses(void)
{
	static uint32_t refresh;
	struct ifaddrs *all;

	if (getifaddrs(&all) < 0) {
		warn("cannot list the guest's addresses");
		return;
	}
	refresh++;
	for (struct ifaddrs *each = all; each; each = each->ifa_next) {
		const struct sockaddr_in *address = (const struct sockaddr_in *)each->ifa_addr;

		if (address && address->sin_family == AF_INET &&
		    !map_command(BPF_MAP_UPDATE_ELEM, own_addresses, &address->sin_addr.s_addr, &refresh))
			warn("cannot record an address of %s", each->ifa_name);
	}
	freeifaddrs(all);
	forget_addresses_before(refresh);
}
