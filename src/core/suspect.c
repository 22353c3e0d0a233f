#include "core/suspect.h"

char *suspect_reason(const Contract *contract, const char *path, const char *patch)
{
	(void)contract;
	(void)path;
	static const char *const MARKS[] = { "@ts-nocheck", ".skip", "noqa", NULL };
	EACH_STRING (mark, MARKS) {
		if (strstr(patch, mark))
			return g_strdup_printf("adds a skip or a suppression: %s", mark);
	}
	return NULL;
}
