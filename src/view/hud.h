/* One picture of the live view. */
#pragma once
#include "view/history.h"

typedef struct {
	const json_t *status;
	const History *history;
	const json_t *last_event;
	const json_t *activity; /* {"at_ms", "text", "quota"}, or NULL */
	int64_t now_ms;
} Hud;

/* At most `rows` lines, none wider than `columns`. Where the whole does not fit, it is put into four. */
void view_hud(const Hud *hud, bool colour, int rows, int columns, GString *out);
