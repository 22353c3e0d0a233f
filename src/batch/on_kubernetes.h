/*
 * Runs a batch's goals as Kubernetes Jobs, through `kubectl` and its present context. A pod clones the project's
 * remote at the commit that is checked out here, and its commits come back as a local branch. The Jobs outlive this
 * process, and nothing is ever deleted from the cluster.
 */
#pragma once
#include "base/option.h"
#include "batch/batch.h"

typedef struct {
	TextOption image, namespace, secret, volume_size;
} ClusterOptions;

/* Borrows both. No remote, a commit that is not on it, or a cluster that does not answer is EXIT_USAGE. */
Executor *executor_on_kubernetes(Batch *batch, const ClusterOptions *options, GError **error);

/* The List of what would be made first. It asks no cluster, and changes the goals in memory only. */
json_t *kubernetes_dry_run(Batch *batch, const ClusterOptions *options, GError **error);
