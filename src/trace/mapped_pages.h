/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libtracecmd maps all of a CPU's data, so that memory would grow with the file as it is read. */
#ifndef WAKETOP_TRACE_MAPPED_PAGES_H
#define WAKETOP_TRACE_MAPPED_PAGES_H

/*
 * If `address` lies in a read-only mapping of a file, gives back the pages of each such mapping of
 * that file. They stay valid, and are read again if they are touched.
 */
void release_mapped_pages(const void *address);

#endif
