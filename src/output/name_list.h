/* The sorted and bounded lists of a reading. */
#pragma once
#include "base/error.h"

/* Adds copies of `names`. One that is there already becomes "NAME #2". False if some found no room. */
bool name_list_add(GStrv *list, const GPtrArray *names);

/* The same, but a name that is there already is left out. */
void name_list_add_new(GStrv *list, const GPtrArray *names);

/* A copy of bounded length. Two long names that differ still do. */
char *name_shorten(const char *name);
