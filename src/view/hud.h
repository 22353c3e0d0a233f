/* One picture of the live view. */
#pragma once
#include "view/history.h"

typedef struct {
	const Status *status;
	const History *history;
	const LoggedEvent *last_event;
	const LastActivity *activity; /* zeroed if there is none */
	int64_t now_ms;
} Hud;

/* At most `rows` lines, none wider than `columns`. If the full form does not fit, a brief one does. */
void view_hud(const Hud *hud, bool colour, int rows, int columns, GString *out);
