/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A program that knows only sys/sdt.h. Usage: plain_probes CALLS */
#define _SDT_HAS_SEMAPHORES 1 /* NOLINT: the name is sys/sdt.h's */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sdt.h>
#include <unistd.h>

#define SEMAPHORE(name) \
	volatile unsigned short plain_##name##_semaphore __attribute__((section(".probes")))

/* NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables) */
SEMAPHORE(tick);
SEMAPHORE(numbers);
SEMAPHORE(strings);
int total = -7;
/* NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables) */

/* Far from any page that the program touches. */
static const char untouched[3][1 << 18] = { "", "never read" };

int main(int argc, char **argv)
{
	const long calls = argc > 1 ? atol(argv[1]) : 0;
	const signed char small = (signed char)-argc;
	const unsigned short medium = (unsigned short)(65000 + argc);
	const double half = argc / 4.0;
	char *heap = strdup("on the heap");

	for (long i = 0; i < calls; i++) {
		getppid();
		if (plain_tick_semaphore)
			STAP_PROBE1(plain, tick, i);
	}
	STAP_PROBE6(plain, numbers, small, medium, total, -5000000000LL, half, 42UL);
	__asm__ volatile("" : : "r"(heap) : "memory");
	STAP_PROBE2(plain, strings, heap, &untouched[argc - 1][0]);
	memset(heap, 'x', strlen(heap));
	fprintf(stderr, "%s semaphore %d\n", heap, plain_tick_semaphore);
	free(heap);
	return 0;
}
