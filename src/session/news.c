#include "session/news.h"

#include "base/text.h"
#include "core/lifecycle.h"
#include "core/session.h"

enum {
	NAMED_TASKS = 3,
};

void news_clear(News *news)
{
	g_clear_pointer(&news->lapsed, g_strfreev);
	news->worker_finished = false;
}

static void take(News *news, const Event *event)
{
	switch (event->type) {
	case EVENT_NUDGED:
		news->nudged_seq = event->seq;
		news_clear(news);
		break;
	case EVENT_ATTACHED:
	case EVENT_TURN_ENDED:
	case EVENT_TURN_SETTLED:
		news_clear(news);
		break;
	case EVENT_SUBAGENT_STOPPED:
		news->worker_finished = true;
		break;
	case EVENT_RECORDED:
		news->worker_finished |= !text_equal(event->owner, SESSION_OWNER);
		break;
	case EVENT_RELEASED:
		if (event->late && !strings_contain(news->lapsed, event->task))
			strings_add(&news->lapsed, event->task);
		break;
	default:
		break;
	}
}

bool news_follow(News *news, const Goal *goal, GError **error)
{
	json_auto_t *events = goal_events(goal, &news->seen, error);
	for (size_t i = 0; i < json_array_size(events); i++) {
		g_auto(Event) event = { 0 };
		if (event_from_json(&event, json_array_get(events, i)))
			take(news, &event);
	}
	return events != NULL;
}

char *news_text(const News *news, const State *state)
{
	bool message_waits = false;
	EACH (Message, message, state->inbox)
		message_waits |= message->seq > news->nudged_seq;
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *lapsed = strings_summary(news->lapsed, NAMED_TASKS);
	if (news->worker_finished)
		g_string_append(text, "A worker has finished. ");
	if (news->lapsed)
		g_string_append_printf(text, "A lease has lapsed (%s). ", lapsed);
	if (message_waits)
		g_string_append(text, "A message is waiting: it comes when you end your turn.");
	return text->len ? g_strdup(g_strchomp(text->str)) : NULL;
}
