/* What a pod leaves at the end of its log; assets/kubernetes/start.sh writes it. Pure. */
#pragma once
#include "base/json.h"

typedef struct {
	int exit_code;
	json_t *answer;     /* of `raphael run --json`; NULL if it gave none */
	GByteArray *bundle; /* the new commits, for git; empty if there are none */
	size_t said_bytes;  /* how much of the log is the runner's own words */
} PodResult;

/* False if the log has no whole result: the pod was stopped, or the node has cut its log. Clear it either way. */
MUST_CHECK bool pod_log_read(const char *log, PodResult *result);

void pod_result_clear(PodResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PodResult, pod_result_clear)
