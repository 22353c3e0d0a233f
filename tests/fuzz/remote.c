/* What comes from other machines: the forge's answers, and a pod's log. */
#include "target.h"

#include "batch/pod_log.h"
#include "forge/api_reply.h"

void feed_remote(const GString *input)
{
	g_auto(ApiReply) reply = api_reply_read(input->str, 0);
	g_autofree char *complaint = api_reply_complaint(&reply);
	g_assert_cmpint(reply.retry_after_ms, >=, 0);
	g_assert_true(g_utf8_validate(complaint, -1, NULL) && !strchr(complaint, '\n'));

	g_auto(PodResult) result = { 0 };
	bool is_whole = pod_log_read(input->str, &result);
	g_assert_cmpuint(result.said_bytes, <=, input->len);
	g_assert_true(is_whole == (result.bundle != NULL));
}
