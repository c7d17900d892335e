/* SPDX-License-Identifier: CC0-1.0 */
/*
 * Events with named fields, and phases, for C99 and C++ programs that waketop --probe measures.
 * They are ordinary USDT probes: each is one no-op instruction until it is observed, and there is
 * nothing to link. Like sys/sdt.h, this file is in the public domain, for any program to include.
 *
 * Outside any function, in a header or a source file:
 *
 *	WAKETOP_EVENT_CLASS(shop, lookup, WAKETOP_NUMBER(int, id), WAKETOP_STRING(key));
 *	WAKETOP_EVENT(shop, cache_hit, lookup);
 *	WAKETOP_EVENT(shop, cache_miss, lookup);
 *
 * In a function:
 *
 *	WAKETOP_PHASE_BEGIN(shop, checkout);
 *	WAKETOP_EMIT(shop, cache_miss, 7, "basket");
 *	WAKETOP_PHASE_END(shop, checkout);
 */
#ifndef WAKETOP_PROBE_H
#define WAKETOP_PROBE_H

#include <sys/sdt.h>

/* The fields of a class: an integer or a floating-point number; an integer or a pointer; text. */
#define WAKETOP_NUMBER(type, name) (type, "d:" #name)
#define WAKETOP_HEX(type, name) (type, "x:" #name)
#define WAKETOP_STRING(name) (const char *, "s:" #name)

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* A class has one to eight fields. */
#define WAKETOP_EVENT_CLASS(provider, class_name, ...) \
	WAKETOP_NOTE_(1, #provider ":" #class_name, WAKETOP_EACH_(WAKETOP_LABEL_, __VA_ARGS__)); \
	struct waketop_class_##provider##_##class_name { \
		WAKETOP_EACH_(WAKETOP_MEMBER_, __VA_ARGS__) \
		char count[WAKETOP_COUNT_(__VA_ARGS__)]; \
	}

/* An instance of one of that provider's classes: the probe PROVIDER:NAME. */
#define WAKETOP_EVENT(provider, name, class_name) \
	WAKETOP_NOTE_(2, #provider ":" #name, #provider ":" #class_name); \
	struct waketop_event_##provider##_##name { \
		struct waketop_class_##provider##_##class_name fields; \
	}

/*
 * One value for each field. Each is evaluated once, whether or not the probe is observed. All is
 * one expression, so that a temporary of C++, as in name().c_str(), lives until the probe has fired.
 */
#define WAKETOP_EMIT(provider, name, ...) \
	do { \
		struct waketop_event_##provider##_##name waketop_; \
		typedef char waketop_needs_one_value_for_each_field \
			[sizeof(waketop_.fields.count) == WAKETOP_COUNT_(__VA_ARGS__) ? 1 : -1] \
			__attribute__((__unused__)); \
		WAKETOP_EACH_(WAKETOP_ASSIGN_, __VA_ARGS__) \
		__extension__({ \
			WAKETOP_EACH_(WAKETOP_HOLD_, __VA_ARGS__) \
			WAKETOP_APPLY_(WAKETOP_JOIN_(STAP_PROBE, WAKETOP_COUNT_(__VA_ARGS__)), \
				       (provider, name WAKETOP_EACH_(WAKETOP_ARGUMENT_, __VA_ARGS__))); \
			WAKETOP_EACH_(WAKETOP_FENCE_, __VA_ARGS__) \
		}); \
	} while (0)

/* The thread that begins a phase ends it. Phases may nest, overlap and recur. */
#define WAKETOP_PHASE_BEGIN(provider, name) WAKETOP_MARK_(provider, name##__begin)
#define WAKETOP_PHASE_END(provider, name) WAKETOP_MARK_(provider, name##__end)

/* What follows is not for use outside this file. */

#define WAKETOP_BARRIER_() __asm__ __volatile__("" ::: "memory")
#define WAKETOP_MARK_(provider, name) \
	do { \
		WAKETOP_BARRIER_(); \
		STAP_PROBE(provider, name); \
		WAKETOP_BARRIER_(); \
	} while (0)

/* An ELF note of two strings. It is not loaded, and strip keeps it. */
#define WAKETOP_NOTE_(type, key, value) \
	__asm__(".pushsection .note.waketop,\"\",\"note\"\n" \
		".balign 4\n" \
		".4byte 8, 982f-981f, " #type "\n" \
		".asciz \"waketop\"\n" \
		"981: .asciz \"" key "\"\n" \
		".asciz \"" value "\"\n" \
		"982: .balign 4\n" \
		".popsection\n")

#define WAKETOP_TYPE_OF_(type, label) type
#define WAKETOP_LABEL_OF_(type, label) label
#define WAKETOP_LABEL_(n, field) WAKETOP_LABEL_OF_ field " "
#define WAKETOP_MEMBER_(n, field) WAKETOP_TYPE_OF_ field value##n;
#define WAKETOP_ASSIGN_(n, given) (void)(waketop_.fields.value##n = (given)),
#define WAKETOP_ARGUMENT_(n, given) , waketop_.fields.value##n
/* In a register, a value can be read from a stripped program too. */
#define WAKETOP_HOLD_(n, given) \
	__asm__ __volatile__("" : "+r"(waketop_.fields.value##n)); \
	WAKETOP_FENCE_(n, given)
/* The compiler does not know that the probe reads what a pointer, its class 5, points to. */
#define WAKETOP_FENCE_(n, given) \
	if (__builtin_classify_type(waketop_.fields.value##n) == 5) \
		WAKETOP_BARRIER_();

#define WAKETOP_APPLY_(macro, arguments) macro arguments
#define WAKETOP_JOIN_(a, b) WAKETOP_PASTE_(a, b)
#define WAKETOP_PASTE_(a, b) a##b
#define WAKETOP_COUNT_(...) WAKETOP_NINTH_(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define WAKETOP_NINTH_(a, b, c, d, e, f, g, h, n, ...) n
#define WAKETOP_EACH_(m, ...) WAKETOP_JOIN_(WAKETOP_EACH_, WAKETOP_COUNT_(__VA_ARGS__))(m, __VA_ARGS__)
#define WAKETOP_EACH_1(m, a) m(1, a)
#define WAKETOP_EACH_2(m, a, ...) m(2, a) WAKETOP_EACH_1(m, __VA_ARGS__)
#define WAKETOP_EACH_3(m, a, ...) m(3, a) WAKETOP_EACH_2(m, __VA_ARGS__)
#define WAKETOP_EACH_4(m, a, ...) m(4, a) WAKETOP_EACH_3(m, __VA_ARGS__)
#define WAKETOP_EACH_5(m, a, ...) m(5, a) WAKETOP_EACH_4(m, __VA_ARGS__)
#define WAKETOP_EACH_6(m, a, ...) m(6, a) WAKETOP_EACH_5(m, __VA_ARGS__)
#define WAKETOP_EACH_7(m, a, ...) m(7, a) WAKETOP_EACH_6(m, __VA_ARGS__)
#define WAKETOP_EACH_8(m, a, ...) m(8, a) WAKETOP_EACH_7(m, __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
