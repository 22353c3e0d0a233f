/* An answer of the forge's REST API, as `gh api --include` prints it. Pure. */
#pragma once
#include "base/json.h"

typedef struct {
	int status; /* HTTP's; 0 if the forge gave no answer */
	json_t *body;
	bool has_next_page;
	int64_t retry_after_ms; /* how long its rate limit says to wait; 0 if none was met */
} ApiReply;

ApiReply api_reply_read(const char *output, int64_t now_ms);

void api_reply_clear(ApiReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ApiReply, api_reply_clear)

/* The forge's own words for a failure, on one line. */
char *api_reply_complaint(const ApiReply *reply);
